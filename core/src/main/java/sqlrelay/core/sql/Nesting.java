package sqlrelay.core.sql;

import java.util.Set;
import sqlrelay.core.sql.LexicalRules.Family;

/** Follows one statement's tokens to tell whether a semicolon now would fall inside a body. */
final class Nesting {
    private static final Set<String> ROUTINES = Set.of("function", "procedure", "proc", "trigger", "event", "package");
    private static final Set<String> MODIFIERS =
            Set.of("or", "replace", "alter", "temp", "temporary", "aggregate", "editionable", "noneditionable");
    private static final Set<String> BEFORE_STATEMENT =
            Set.of(";", ":", "begin", "atomic", "then", "else", "do", "loop", "repeat", "row");
    private static final Set<String> BEFORE_COLUMN = Set.of(
            ",", "=", "<", ">", "+", "-", "select", "distinct", "where", "on", "and", "or", "between", "by", "set");
    private static final Set<String> CONTROL_BLOCKS = Set.of("if", "loop", "while", "repeat", "for");
    private static final Set<String> TRANSACTION_WORDS = Set.of("tran", "transaction", "distributed");
    private static final int LONGEST_KEYWORD = 14;

    private enum State {
        START,
        /** After CREATE and before the kind of object. */
        HEAD,
        /** After MySQL's DEFINER and before the kind of object. */
        DEFINER,
        /** After a first word that starts a block only if a certain word follows. */
        MAYBE_BLOCK,
        RULE,
        ROUTINE,
        PLAIN
    }

    private final Family family;
    private State state = State.START;
    private String previous = "";
    private int parentheses;
    private int blocks;
    private int caseExpressions;
    private boolean declaring;

    Nesting(Family family) {
        this.family = family;
    }

    boolean isOpen() {
        return state == State.RULE ? parentheses > 0 : blocks > 0 || declaring;
    }

    void onToken(Lexer lexer) {
        if (state == State.PLAIN || lexer.kind() == TokenKind.EXECUTABLE_MARK) {
            return;
        }
        String token = lexer.end() - lexer.start() <= LONGEST_KEYWORD ? Unquote.lowerCase(lexer.text()) : "";
        parentheses += token.equals("(") ? 1 : token.equals(")") ? -1 : 0;
        state = switch (state) {
            case START -> afterFirstWord(token);
            case HEAD, DEFINER -> afterHeadWord(token);
            case MAYBE_BLOCK -> afterSecondWord(token);
            case RULE, ROUTINE, PLAIN -> state;
        };
        if (state == State.ROUTINE && !previous.equals(".") && !previous.equals("@")) {
            switch (family) {
                case POSTGRESQL -> onFlatBodyToken(token, previous.equals("begin") && token.equals("atomic"));
                case SQLITE -> onFlatBodyToken(token, token.equals("begin"));
                case MYSQL -> onCompoundToken(token);
                case STANDARD, SQL_SERVER, ORACLE -> onDeclaredBlockToken(token);
            }
        }
        previous = token;
    }

    private State afterFirstWord(String token) {
        boolean flat = family == Family.POSTGRESQL || family == Family.SQLITE;
        if (token.equals("create") || (!flat && (token.equals("alter") || token.equals("recreate")))) {
            return State.HEAD;
        }
        if (family == Family.ORACLE && (token.equals("begin") || token.equals("declare"))) {
            declaring = true;
            return State.ROUTINE;
        }
        return !flat && (token.equals("begin") || token.equals("execute")) ? State.MAYBE_BLOCK : State.PLAIN;
    }

    private State afterSecondWord(String token) {
        if (previous.equals("begin") && token.equals("not")) {
            blocks = 1;
            return State.ROUTINE;
        }
        return family == Family.STANDARD && token.equals("block") ? State.ROUTINE : State.PLAIN;
    }

    private State afterHeadWord(String token) {
        if (ROUTINES.contains(token)) {
            return State.ROUTINE;
        }
        if (token.equals("definer") || (state == State.DEFINER && !token.equals("view"))) {
            return State.DEFINER;
        }
        if (token.equals("rule")) {
            return State.RULE;
        }
        return MODIFIERS.contains(token) ? State.HEAD : State.PLAIN;
    }

    /** These bodies hold no blocks, so they end at the first END that stands where a statement would. */
    private void onFlatBodyToken(String token, boolean opens) {
        if (opens && parentheses == 0) {
            blocks = 1;
        } else if (token.equals("end") && (previous.equals(";") || previous.equals("atomic"))) {
            blocks = 0;
        }
    }

    /** IF, REPEAT, BEGIN and END are also functions or names, so they count only where a statement can start. */
    private void onCompoundToken(String token) {
        if (parentheses > 0) {
            return;
        }
        if (previous.equals("end") && (CONTROL_BLOCKS.contains(token) || token.equals("case"))) {
            blocks -= token.equals("repeat") ? 1 : 0; // Its END follows the UNTIL condition, so was not counted.
            return;
        }
        if (token.equals("begin") && BEFORE_COLUMN.contains(previous)) {
            return;
        }
        boolean starts =
                caseExpressions == 0 && (BEFORE_STATEMENT.contains(previous) || (blocks == 0 && previous.equals(")")));
        if (token.equals("case") && !starts) {
            caseExpressions++;
        } else if (token.equals("end") && caseExpressions > 0) {
            caseExpressions--;
        } else if (token.equals("end") && starts) {
            blocks--;
        } else if (token.equals("begin") || (starts && (token.equals("case") || CONTROL_BLOCKS.contains(token)))) {
            blocks++;
        }
    }

    /** Declarations, each with its semicolon, may come between AS and the first BEGIN. */
    private void onDeclaredBlockToken(String token) {
        if (previous.equals("end") && CONTROL_BLOCKS.contains(token) && family != Family.SQL_SERVER) {
            blocks++;
        } else if (previous.equals("begin") && TRANSACTION_WORDS.contains(token)) {
            blocks--;
        } else if (token.equals("begin") || (token.equals("case") && !previous.equals("end"))) {
            blocks++;
            declaring &= !token.equals("begin");
        } else if (token.equals("end")) {
            declaring &= blocks > 0;
            blocks = Math.max(0, blocks - 1);
        } else if (blocks == 0
                && parentheses == 0
                && (token.equals("as") || token.equals("is") || token.equals("declare"))) {
            declaring = true;
        }
    }
}
