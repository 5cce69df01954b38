package sqlrelay.daemons.frontend.mysql.neutral;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.database.Database;

/** Gives errors MySQL's numbers, which is what its clients act on. */
final class Errors {
    /** MySQL's number and SQLSTATE, then the SQLSTATEs or Firebird numbers that mean the same. */
    private static final List<String> EQUIVALENTS = List.of(
            "1048 23000 23502 335544347",
            "1050 42S01 42P07 42S01",
            "1054 42S22 42703 42S22",
            "1060 42S21 42701 42S21",
            "1062 23000 23505 335544665 335544349",
            "1064 42000 42601 42000 42001",
            "1142 42000 42501 335544352",
            "1146 42S02 42P01 42S02 42S03 42S04",
            "1205 HY000 55P03 HYT00",
            "1213 40001 40001 40P01",
            "1264 22003 22003",
            "1292 22007 22007 22008",
            "1305 42000 42883 3B001",
            "1317 70100 57014",
            "1365 22012 22012",
            "1366 HY000 22P02 22018",
            "1406 22001 22001",
            "1452 23000 23503 23506 335544466",
            "1792 25006 25006",
            "3819 HY000 23514 23513 335544558");

    private static final Map<String, String[]> BY_CODE = new HashMap<>();

    static {
        for (String line : EQUIVALENTS) {
            String[] words = line.split(" ", -1);
            Arrays.stream(words).skip(2).forEach(code -> BY_CODE.put(code, words));
        }
    }

    private Errors() {}

    /** An error that the conversation raises itself. */
    static RelayError of(int number, String sqlState, String message) {
        return new RelayError(ErrorKind.INVALID_INPUT, message).withCodes(sqlState, number);
    }

    static RelayError own(RelayError error) {
        return of((int) error.number(), error.sqlState(), error.getMessage());
    }

    /** Another database's own numbers would mean something else to the client, so they are never passed on. */
    static RelayError translate(RelayError error, Database database) {
        if (error.kind() == ErrorKind.INVALID_INPUT
                || error.kind() == ErrorKind.FORBIDDEN
                || database == Database.MYSQL) {
            return error;
        }
        String[] codes = BY_CODE.get(error.sqlState());
        if (database == Database.FIREBIRD) {
            codes = BY_CODE.getOrDefault(Long.toString(error.number()), codes);
        }
        return codes != null && error.kind() == ErrorKind.DATABASE
                ? error.withCodes(codes[1], Integer.parseInt(codes[0]))
                : error.withCodes(error.sqlState(), 0);
    }
}
