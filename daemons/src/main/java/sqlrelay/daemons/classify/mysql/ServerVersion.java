package sqlrelay.daemons.classify.mysql;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** @param number as executable comments spell it: 101105 for 10.11.5 */
record ServerVersion(boolean mariaDb, int number) {
    /** Taken to be a recent MariaDB. */
    static final ServerVersion UNKNOWN = new ServerVersion(true, 110000);

    private static final Pattern FORM = Pattern.compile("(?:5\\.5\\.5-(?=\\d))?(\\d{1,2})\\.(\\d{1,2})\\.(\\d{1,2})");
    private static final int MYSQL_5_7 = 50700;
    private static final int MARIADB_10 = 100000;

    static ServerVersion of(String version) {
        Matcher parts = FORM.matcher(version);
        if (!parts.lookingAt()) {
            return UNKNOWN;
        }
        int number = 0;
        for (int part = 1; part <= 3; part++) {
            number = 100 * number + Integer.parseInt(parts.group(part));
        }
        return new ServerVersion(version.contains("MariaDB"), number);
    }

    /** Whether it runs an executable comment that asks for this version. MariaDB skips those meant for later MySQLs. */
    boolean runs(int wanted, boolean forMariaDb) {
        if (forMariaDb) {
            return mariaDb && wanted <= number;
        }
        return wanted <= number && !(mariaDb && wanted >= MYSQL_5_7 && wanted < MARIADB_10);
    }

    /** What the names of the variables for isolation and read-only mode start with. */
    String transactionPrefix() {
        return number >= (mariaDb ? 110101 : 50720) ? "transaction_" : "tx_";
    }

    /** Whether a login that may write to a table is told of its triggers, even if not of their bodies. */
    boolean listsTriggersToWriters() {
        return mariaDb && number >= 101100;
    }
}
