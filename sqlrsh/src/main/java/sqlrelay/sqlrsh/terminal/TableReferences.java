package sqlrelay.sqlrsh.terminal;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import sqlrelay.core.sql.Lexer;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.core.sql.Unquote;
import sqlrelay.sqlrsh.tool.TableName;

/** The tables that a half-written statement names, and whether one belongs at a given place. */
final class TableReferences {
    /** An absent schema or alias is empty. */
    record Reference(String schema, String table, String alias) {}

    private final List<Reference> references = new ArrayList<>();
    private final Lexer lexer;
    private final int place;
    private boolean tableBelongs;

    /** Reads one statement. The place is where the name being typed begins, with its qualifier. */
    TableReferences(String statement, int place, LexicalRules rules) {
        this.lexer = new Lexer(statement, rules);
        this.place = place;
        Deque<Boolean> outer = new ArrayDeque<>();
        boolean inList = false;
        lexer.next();
        while (lexer.kind() != TokenKind.END) {
            boolean opensList = lexer.isAnyWord("from", "join", "using", "update", "table", "truncate");
            if (opensList || lexer.isAnyWord("into", "references", "view") || (inList && lexer.isSymbol(','))) {
                inList |= opensList;
                readReference();
                continue;
            }
            if (lexer.isSymbol('(')) {
                outer.push(inList);
                inList = false;
            } else if (lexer.isSymbol(')')) {
                inList = !outer.isEmpty() && outer.pop();
            } else if (lexer.isAnyWord("where", "group", "order", "having", "set", "select", "returning", "add")) {
                inList = false;
            }
            lexer.next();
        }
    }

    List<Reference> all() {
        return references;
    }

    boolean tableBelongsAtPlace() {
        return tableBelongs;
    }

    private void readReference() {
        int after;
        do {
            after = lexer.end();
            lexer.next();
        } while (lexer.start() < place && lexer.isAnyWord("if", "exists", "only"));
        tableBelongs |= after <= place && (lexer.kind() == TokenKind.END || place <= lexer.start());
        String schema = "";
        String table = readName();
        while (!table.isEmpty() && lexer.isSymbol('.')) {
            lexer.next();
            schema = table;
            table = readName();
        }
        if (!table.isEmpty()) {
            if (lexer.isWord("as")) {
                lexer.next();
            }
            references.add(new Reference(schema, table, lexer.start() == place ? "" : readName()));
        }
    }

    private String readName() {
        if (!TableName.isIdentifier(lexer) || Keywords.contains(Keywords.RESERVED, lexer.text())) {
            return "";
        }
        String name = Unquote.identifier(lexer);
        lexer.next();
        return name;
    }
}
