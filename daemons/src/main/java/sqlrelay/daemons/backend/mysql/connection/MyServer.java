package sqlrelay.daemons.backend.mysql.connection;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * How one make and version of server differs from the others.
 *
 * @param transactionPrefix how the names of the isolation and read-only variables begin
 */
public record MyServer(boolean isMariaDb, String transactionPrefix) {
    private static final Pattern VERSION = Pattern.compile("(?:5\\.5\\.5-)?(\\d{1,3})\\.(\\d{1,3})");

    public static MyServer of(String version) {
        boolean mariaDb = version.contains("MariaDB");
        Matcher parts = VERSION.matcher(version);
        int number = parts.lookingAt() ? Integer.parseInt(parts.group(1)) * 100 + Integer.parseInt(parts.group(2)) : 0;
        return new MyServer(mariaDb, number >= (mariaDb ? 1101 : 800) ? "transaction_" : "tx_");
    }

    public String readOnlyName() {
        return transactionPrefix + "read_only";
    }

    public String isolationName() {
        return transactionPrefix + "isolation";
    }

    /** The one name under which a profile keeps a variable that has several. */
    public String canonical(String variable) {
        return switch (variable) {
            case "tx_read_only", "transaction_read_only" -> readOnlyName();
            case "tx_isolation", "transaction_isolation" -> isolationName();
            case "character_set_connection" -> MySettings.COLLATION;
            case "character_set_server" -> "collation_server";
            case "storage_engine" -> "default_storage_engine";
            case "log_slow_query_time" -> "long_query_time";
            default -> variable;
        };
    }
}
