package sqlrelay.backupschema.database;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import sqlrelay.backupschema.archive.Field;
import sqlrelay.core.ValueType;
import sqlrelay.core.sql.Lexer;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.core.sql.TokenKind;

/**
 * Reads the defaults and labels that MariaDB's catalog can't spell. Its text is UTF-8 of up to three bytes, in which an
 * emoji or a binary value's byte is "?".
 */
record MariaDbLiterals(Sql sql, String quotedTable) {
    /** Takes the text of SHOW CREATE TABLE, which has a line for each column. */
    String mend(String create, List<Field> columns) {
        Map<String, Field> byName =
                columns.stream().collect(Collectors.toMap(column -> sql.quote(column.name()), Function.identity()));
        StringBuilder mended = new StringBuilder();
        int copied = 0;
        int previousEnd = 0;
        for (Lexer lexer = new Lexer(create, LexicalRules.MYSQL); lexer.next() != TokenKind.END; ) {
            Field column = create.charAt(previousEnd) == '\n' ? byName.get(lexer.text()) : null;
            if (column != null) {
                for (Mend mend : mendsOf(column, lexer)) {
                    mended.append(create, copied, mend.start()).append(mend.literal());
                    copied = mend.end();
                }
            }
            previousEnd = lexer.end();
        }
        return mended.append(create, copied, create.length()).toString();
    }

    Field mend(Field column) {
        return hasDoubtfulDefault(column) ? column.withDefault(defaultOf(column)) : column;
    }

    private record Mend(int start, int end, String literal) {}

    /** Reads on from the column's name, as far as its default. */
    private List<Mend> mendsOf(Field column, Lexer lexer) {
        List<Mend> mends = new ArrayList<>();
        lexer.next();
        if (lexer.isAnyWord("enum", "set")) {
            boolean isSet = lexer.isWord("set");
            for (int index = 0; lexer.next() == TokenKind.SYMBOL && !lexer.isSymbol(')'); index++) {
                lexer.next();
                if (lexer.text().contains("?")) {
                    mends.add(new Mend(lexer.start(), lexer.end(), label(column, isSet ? 1L << index : index + 1)));
                }
            }
        }
        if (hasDoubtfulDefault(column)) {
            while (lexer.kind() != TokenKind.END && !lexer.isWord("default")) {
                lexer.next();
            }
            if (lexer.next() == TokenKind.STRING) {
                mends.add(new Mend(lexer.start(), lexer.end(), defaultOf(column)));
            }
        }
        return mends;
    }

    private static boolean hasDoubtfulDefault(Field column) {
        return column.defaultSql().startsWith("'") && column.defaultSql().contains("?");
    }

    /** The outer join gives DEFAULT() a row to be asked on, even in an empty table. */
    private String defaultOf(Field column) {
        boolean isBinary = column.type() == ValueType.BINARY;
        String value =
                sql.text("select %s(default(%s)) from (select 1) one left join (select %<s from %s limit 0) t on true"
                        .formatted(isBinary ? "hex" : "concat", sql.quote(column.name()), quotedTable));
        return isBinary ? "x'" + value + "'" : sql.literal(value);
    }

    private String label(Field column, long number) {
        return sql.literal(sql.text("begin not atomic declare v type of %s.%s; set v = %s; select v; end"
                .formatted(quotedTable, sql.quote(column.name()), Long.toUnsignedString(number))));
    }
}
