package sqlrelay.daemons.classify.mysql;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.daemons.classify.Effect;
import sqlrelay.daemons.classify.Facts.Count;
import sqlrelay.daemons.classify.mysql.Code.Use;
import sqlrelay.daemons.session.Recall;

/** Finds the tables, calls and variables in a query or an expression, in one pass and without recursion. */
final class QueryScanner {
    private static final Set<String> ENDS_TABLES = Words.of("""
            where group having order limit union except intersect select set into update returning values procedure""");
    private static final Set<String> STARTS_QUERY = Words.of("select with values table");
    private static final Set<String> MODIFIERS = Words.of("low_priority ignore");
    /** After these, a name and a parenthesis are no call. */
    private static final Set<String> BEFORE_COLUMN_LIST = Words.of("as )");

    /** One depth of parentheses. */
    private static final class Level {
        /** FROM is also a word of EXTRACT, TRIM and SUBSTRING. */
        boolean inQuery;

        boolean inTables;
        boolean expectsTable;
        boolean inWith;
        Use use = Use.READ;
    }

    private final Tokens tokens;
    private final Code code;
    private final boolean ownDiagnostics;
    private final Deque<Level> outer = new ArrayDeque<>();
    private Level level = new Level();
    private String previous = "";
    private boolean assignsEveryVariable;
    private boolean inInto;
    private boolean upserts;
    private int tables;

    /** @param ownDiagnostics whether row counts and warnings here are those of an earlier statement of the same body */
    QueryScanner(Tokens tokens, Code code, boolean ownDiagnostics) {
        this.tokens = tokens;
        this.code = code;
        this.ownDiagnostics = ownDiagnostics;
    }

    /** For the arguments of a procedure and the like, which may be written to. */
    void scanAssigning() {
        assignsEveryVariable = true;
        scan();
    }

    /** Tells whether there was an ON DUPLICATE KEY UPDATE. */
    boolean scanUpserting() {
        scan();
        return upserts;
    }

    void scan() {
        while (!tokens.atEnd()) {
            String word = tokens.word();
            if (tokens.take("@")) {
                onVariable();
                word = "";
            } else if (tokens.is("(") || tokens.is(")")) {
                onParenthesis();
            } else if (level.expectsTable && !STARTS_QUERY.contains(word)) {
                onTable();
                word = "";
            } else if (tokens.isIdentifier()) {
                word = onIdentifier();
            } else {
                level.expectsTable = level.inTables && tokens.is(",");
                tokens.advance();
            }
            previous = word;
        }
    }

    private void onParenthesis() {
        if (tokens.is("(")) {
            Level inner = new Level();
            inner.inTables = level.expectsTable;
            inner.expectsTable = level.expectsTable;
            inner.use = level.expectsTable ? level.use : Use.READ;
            level.expectsTable = false;
            outer.push(level);
            level = inner;
        } else if (!outer.isEmpty()) {
            level = outer.pop();
        }
        tokens.advance();
    }

    private void onTable() {
        if (MODIFIERS.contains(tokens.word())
                || (tokens.is("lateral") && tokens.peek().equals("("))) {
            tokens.advance();
            return;
        }
        if (tokens.take("{", "oj")) {
            return;
        }
        level.expectsTable = false;
        if (tokens.take("dual") || !(tokens.isIdentifier() || tokens.is("."))) {
            return;
        }
        Name name = tokens.takeName();
        if (tokens.is("as") && tokens.peek().equals("(")) {
            return; // One more named window.
        }
        if (!(tokens.is("(") && name.name().equals("json_table"))) {
            code.mention(level.use, name);
        }
        if (++tables > 1) {
            noteQuery();
        }
    }

    private void noteQuery() {
        code.count = code.count == Count.KEPT ? Count.OTHER : code.count;
    }

    /** Returns the keyword, if it was one. */
    private String onIdentifier() {
        String word = previous.equals(".") ? "" : tokens.word();
        List<String> path =
                word.equals("from") || word.equals("join") ? List.of(tokens.takeIdentifier()) : tokens.takePath();
        String last = Name.fold(path.get(path.size() - 1));
        if (path.size() > 1) {
            if (tokens.is("(")) {
                code.mention(Use.FUNCTION, Name.of(path.get(0), path.get(1)));
            } else if (last.equals("nextval") || last.equals("currval")) {
                code.opaque("a sequence");
            }
            return "";
        }
        if (level.inWith && List.of("with", "recursive", ",").contains(previous) && !word.equals("recursive")) {
            code.localNames.add(last);
            return "";
        }
        if (tokens.is("(") && !(BEFORE_COLUMN_LIST.contains(previous) && !Words.BUILT_IN.contains(last))) {
            onCall(last);
        }
        onKeyword(word);
        return word;
    }

    private void onKeyword(String word) {
        boolean afterFor = previous.equals("for");
        code.unrepeatable |= Words.VARYING_WORDS.contains(word) || givesTime(word);
        if (ENDS_TABLES.contains(word) && !afterFor) {
            level.inTables = false;
            level.expectsTable = false;
            level.inWith = false;
            inInto = false;
        }
        switch (word) {
            case "limit", "offset", "fetch" -> code.count = code.count == Count.KEPT ? Count.KEPT : Count.OTHER;
            case "select" -> {
                noteQuery();
                level.inQuery = true;
                level.use = Use.READ;
            }
            case "with" -> {
                level.inWith = !tokens.is("rollup") && !tokens.is("ties");
                level.inTables = false;
                level.expectsTable = false;
            }
            case "from" -> {
                inInto = false;
                if (level.inQuery) {
                    startTables();
                }
            }
            case "system_time" -> {
                if (afterFor) {
                    tokens.take("from");
                }
            }
            case "join", "straight_join" -> level.expectsTable = level.inTables && !afterFor;
            case "table" -> level.expectsTable = true;
            case "using" -> level.expectsTable = level.inTables && level.use == Use.DELETE && !tokens.is("(");
            case "update" -> {
                code.unproven = true;
                upserts |= previous.equals("key");
                if (!afterFor && !previous.equals("key")) {
                    level.use = Use.UPDATE;
                    startTables();
                }
            }
            case "delete" -> {
                code.unproven = true;
                level.inQuery = true;
                level.inWith = false;
                level.use = Use.DELETE;
            }
            case "into" -> {
                code.unproven |= !code.isStored();
                if (tokens.is("outfile") || tokens.is("dumpfile")) {
                    code.evadeReadOnly();
                }
                inInto = true;
            }
            case "share" -> code.unproven |= afterFor || previous.equals("in");
            case "procedure" -> code.unproven = true;
            case "sql_calc_found_rows" -> code.add(Effect.COUNTS_FOUND_ROWS);
            case "value" -> {
                if (tokens.is("for") && (previous.equals("next") || previous.equals("previous"))) {
                    code.opaque("a sequence");
                }
            }
            default -> {}
        }
    }

    /** A column that is only named "time" or "t" gives none. */
    private boolean givesTime(String word) {
        boolean isLiteral = tokens.kind() == TokenKind.STRING;
        if (word.equals("time") && !tokens.is("(")) {
            boolean isCast = tokens.is(")") && (previous.equals("as") || previous.equals(","));
            return isLiteral || isCast || tokens.is("path") || tokens.is("exists");
        }
        return tokens.is("(") ? Words.TIME_CALLS.contains(word) : isLiteral && word.equals("t");
    }

    private void startTables() {
        level.inTables = true;
        level.expectsTable = true;
    }

    private void onCall(String function) {
        boolean convertsTime =
                function.equals("unix_timestamp") && !tokens.peek().equals(")");
        code.unrepeatable |=
                Words.UNPROVEN.contains(function) || (Words.VARYING_CALLS.contains(function) && !convertsTime);
        switch (function) {
            case "get_lock", "release_lock", "release_all_locks" -> code.add(Effect.SESSION_LOCKS);
            case "last_insert_id" ->
                code.add(tokens.peek().equals(")") ? Effect.READS_INSERT_ID : Effect.SETS_INSERT_ID);
            case "found_rows" -> code.ask(Recall.FOUND_ROWS, ownDiagnostics);
            case "row_count" -> code.ask(Recall.ROW_COUNT, ownDiagnostics);
            case "nextval", "lastval", "setval" -> code.opaque("a sequence");
            default -> {
                code.unproven |= Words.UNPROVEN.contains(function);
                code.mention(Use.FUNCTION, new Name("", function));
            }
        }
    }

    private void onVariable() {
        code.unrepeatable = true;
        if (tokens.take("@")) {
            List<String> path = tokens.takePath();
            code.unproven = true;
            switch (Name.fold(path.get(path.size() - 1))) {
                case "last_insert_id", "identity" -> code.add(Effect.READS_INSERT_ID);
                case "warning_count", "error_count" -> code.ask(Recall.CONDITIONS, ownDiagnostics);
                default -> {}
            }
            return;
        }
        boolean isLiteral = tokens.kind() != TokenKind.WORD;
        String name = tokens.takeVariable();
        if (assignsEveryVariable || inInto || tokens.is(":")) {
            assign(name, isLiteral, code);
        }
    }

    static void assign(String variable, boolean startsWithLiteral, Code code) {
        code.add(Effect.USER_VARIABLES);
        code.settings.add("@" + variable);
        code.dependsOnLiterals |= startsWithLiteral || variable.contains(".");
    }
}
