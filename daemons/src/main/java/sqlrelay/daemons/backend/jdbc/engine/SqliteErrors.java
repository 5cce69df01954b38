package sqlrelay.daemons.backend.jdbc.engine;

import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.sqlite.SQLiteException;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;

/** SQLite has no SQLSTATEs, so its errors get PostgreSQL's. */
final class SqliteErrors {
    private static final Pattern DRIVER_WRAPPING = Pattern.compile("(?s)\\[SQLITE_\\w+] .*? \\((.*)\\)");

    private static final List<Map.Entry<Pattern, String>> BY_MESSAGE = Stream.of(
                    "42601 .*syntax error|incomplete input|unrecognized token.*|.* values for \\d+ columns|.* were supplied",
                    "42P01 no such (table|view).*",
                    "42703 no such column.*|.* has no column named .*",
                    "42883 no such function.*|wrong number of arguments.*",
                    "42704 no such (index|trigger|collation).*",
                    "3B001 no such savepoint.*",
                    "42P07 .* already exists",
                    "42701 duplicate column name.*",
                    "42702 ambiguous column name.*",
                    "42803 misuse of aggregate.*",
                    "42501 not authorized.*",
                    "25001 cannot .* within a transaction",
                    "25P01 .* no transaction is active",
                    "22003 integer overflow",
                    "22P02 malformed JSON.*")
            .map(line -> Map.entry(Pattern.compile(line.substring(6), Pattern.DOTALL), line.substring(0, 5)))
            .toList();

    private SqliteErrors() {}

    static RelayError translate(SQLException failure) {
        Matcher wrapped = DRIVER_WRAPPING.matcher(String.valueOf(failure.getMessage()));
        String message = wrapped.matches() ? wrapped.group(1) : String.valueOf(failure.getMessage());
        String code =
                failure instanceof SQLiteException own ? own.getResultCode().name() : "";
        return new RelayError(ErrorKind.DATABASE, message).withCodes(sqlState(code, message), failure.getErrorCode());
    }

    private static String sqlState(String code, String message) {
        return switch (code.startsWith("SQLITE_IOERR") ? "SQLITE_IOERR" : code) {
            case "SQLITE_CONSTRAINT_UNIQUE", "SQLITE_CONSTRAINT_PRIMARYKEY", "SQLITE_CONSTRAINT_ROWID" -> "23505";
            case "SQLITE_CONSTRAINT_NOTNULL" -> "23502";
            case "SQLITE_CONSTRAINT_FOREIGNKEY" -> "23503";
            case "SQLITE_CONSTRAINT_CHECK" -> "23514";
            case "SQLITE_CONSTRAINT_TRIGGER" -> message.startsWith("FOREIGN KEY") ? "23503" : "P0001";
            case "SQLITE_CONSTRAINT_DATATYPE", "SQLITE_MISMATCH" -> "42804";
            case "SQLITE_BUSY", "SQLITE_LOCKED" -> "55P03";
            case "SQLITE_BUSY_SNAPSHOT" -> "40001";
            case "SQLITE_READONLY" -> "25006";
            case "SQLITE_INTERRUPT" -> "57014";
            case "SQLITE_FULL" -> "53100";
            case "SQLITE_IOERR" -> "58030";
            case "SQLITE_TOOBIG" -> "54000";
            case "SQLITE_CORRUPT", "SQLITE_NOTADB" -> "XX001";
            default ->
                BY_MESSAGE.stream()
                        .filter(entry -> entry.getKey().matcher(message).matches())
                        .map(Map.Entry::getValue)
                        .findFirst()
                        .orElse(
                                code.equals("SQLITE_ERROR")
                                        ? "42000"
                                        : code.contains("CONSTRAINT") ? "23000" : "XX000");
        };
    }
}
