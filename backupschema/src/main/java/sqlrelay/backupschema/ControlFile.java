package sqlrelay.backupschema;

import static java.util.stream.Collectors.joining;

import java.util.Locale;
import sqlrelay.backupschema.archive.Field;
import sqlrelay.backupschema.archive.Table;

/** Tells Oracle's SQL*Loader, from release 12, how to read a table's CSV file. */
final class ControlFile {
    /** A field without a length is cut off at 255 bytes. */
    private static final int LONG_FIELD = 16 << 20;

    private static final int BYTES_PER_CHARACTER = 4;

    private ControlFile() {}

    static String of(Table table, String dataFile) {
        return """
                OPTIONS (SKIP=1, ERRORS=0, READSIZE=%d)
                LOAD DATA
                CHARACTERSET AL32UTF8
                INFILE '%s'
                APPEND
                PRESERVE BLANKS
                INTO TABLE %s
                FIELDS CSV WITH EMBEDDED TERMINATED BY ',' OPTIONALLY ENCLOSED BY '"'
                TRAILING NULLCOLS
                (
                  %s
                )
                """.formatted(
                        LONG_FIELD,
                        dataFile,
                        name(table.name()),
                        table.columns().stream().map(ControlFile::field).collect(joining(",\n  ")));
    }

    private static String field(Field column) {
        String name = name(column.name());
        return name + " "
                + switch (column.type()) {
                    case DATE -> "DATE \"YYYY-MM-DD\"";
                    case TIMESTAMP -> "TIMESTAMP \"YYYY-MM-DD HH24:MI:SS.FF\"";
                    case TIMESTAMP_WITH_ZONE -> "TIMESTAMP WITH TIME ZONE \"YYYY-MM-DD HH24:MI:SS.FFTZH:TZM\"";
                    case BINARY -> "CHAR(4000) \"HEXTORAW(SUBSTR(:" + name.replace("\"", "\\\"") + ", 3))\"";
                    case CHAR, VARCHAR ->
                        "CHAR(" + (column.size() > 0 ? (long) column.size() * BYTES_PER_CHARACTER : LONG_FIELD) + ")";
                    case TEXT, JSON, UNKNOWN -> "CHAR(" + LONG_FIELD + ")";
                    default -> "CHAR";
                };
    }

    /** Oracle's names hold no quotes, and a plain one is in upper case there. */
    private static String name(String name) {
        String plain = name.matches("[a-z][a-z0-9_]*") ? name.toUpperCase(Locale.ROOT) : name;
        return '"' + plain.replaceAll("[\"\\\\\\p{Cntrl}]", "_") + '"';
    }
}
