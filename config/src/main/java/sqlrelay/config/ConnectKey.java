package sqlrelay.config;

import static sqlrelay.config.Dbase.DB2;
import static sqlrelay.config.Dbase.FIREBIRD;
import static sqlrelay.config.Dbase.FREETDS;
import static sqlrelay.config.Dbase.H2;
import static sqlrelay.config.Dbase.INFORMIX;
import static sqlrelay.config.Dbase.JDBC;
import static sqlrelay.config.Dbase.MYSQL;
import static sqlrelay.config.Dbase.ORACLE;
import static sqlrelay.config.Dbase.POSTGRESQL;
import static sqlrelay.config.Dbase.ROUTER;
import static sqlrelay.config.Dbase.SAP;
import static sqlrelay.config.Dbase.SQLITE;
import static sqlrelay.config.SettingType.FLAG;
import static sqlrelay.config.SettingType.SECONDS;
import static sqlrelay.config.SettingType.TEXT;
import static sqlrelay.config.SettingType.number;
import static sqlrelay.config.SettingType.oneOf;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A key of a connect string, and the table of them all.
 *
 * @param spellings today's name, then older ones
 * @param help empty for a key that only the original's native drivers use
 * @param databases where it applies; empty for all
 */
public record ConnectKey(List<String> spellings, SettingType<?> type, String help, Set<Dbase> databases) {
    private static final List<ConnectKey> ALL = Stream.concat(
                    Stream.of(
                            key("url", TEXT, "The JDBC URL. Keys that the relay does not know go to the driver.", JDBC),
                            key(
                                    "host",
                                    TEXT,
                                    "The server's name or address.",
                                    POSTGRESQL,
                                    MYSQL,
                                    ORACLE,
                                    FREETDS,
                                    SAP,
                                    DB2,
                                    INFORMIX,
                                    FIREBIRD),
                            key(
                                    "port",
                                    number(1, 65_535),
                                    "The server's TCP port.",
                                    POSTGRESQL,
                                    MYSQL,
                                    ORACLE,
                                    FREETDS,
                                    SAP,
                                    DB2,
                                    INFORMIX,
                                    FIREBIRD),
                            key("socket", TEXT, "The server's Unix socket.", MYSQL),
                            key("server", TEXT, "The server's entry in the interfaces file.", FREETDS, SAP),
                            key("instance", TEXT, "The id of the instance that is the member.", ROUTER),
                            key("socket", TEXT, "Instead of instance: a socket that the member listens on.", ROUTER),
                            key("port", TEXT, "Instead of instance: a port that the member listens on.", ROUTER),
                            key("server host", TEXT, "With port: localhost, or one of the member's addresses.", ROUTER),
                            key("servername", TEXT, "The Informix server's name.", INFORMIX),
                            key("oracle_sid", TEXT, "The SID, a TNS alias or a full descriptor.", ORACLE),
                            key("db database", TEXT, "The database's name.", POSTGRESQL, MYSQL, FREETDS, SAP, INFORMIX),
                            key("db database server", TEXT, "The database's name.", DB2),
                            key("db database", TEXT, "The database file.", SQLITE, FIREBIRD),
                            key("db database", TEXT, "The database file, mem:NAME or tcp://HOST/NAME.", H2),
                            key("driver", TEXT, "The driver's class, if it does not register itself.", JDBC),
                            key(
                                    "fileaccess",
                                    FLAG,
                                    "Let clients use SQL that reads or writes other files.",
                                    SQLITE,
                                    H2,
                                    JDBC),
                            key("tlsversion", TEXT, "The TLS versions to allow, such as TLSv1.3.", MYSQL),
                            key("informixdir", TEXT, "The folder that holds etc/sqlhosts.", INFORMIX),
                            key("oracle_home", TEXT, "The folder that holds network/admin/tnsnames.ora.", ORACLE),
                            key("freetds", TEXT, "The folder of freetds.conf.", FREETDS, SAP),
                            key("user", TEXT, "The database login."),
                            key("password", TEXT, "Its password, or [file]."),
                            key(
                                    "passwordenv",
                                    TEXT,
                                    "The environment variable that holds the password, instead of password."),
                            key(
                                    "sslmode",
                                    oneOf("disable", "allow", "prefer", "require", "verify-ca", "verify-full"),
                                    "Whether to use TLS to the server, and how far to verify it.",
                                    POSTGRESQL),
                            key(
                                    "sslmode",
                                    TEXT,
                                    "Whether to use TLS to the server, and how far to verify it.",
                                    MYSQL,
                                    FREETDS,
                                    SAP,
                                    DB2,
                                    FIREBIRD),
                            key(
                                    "sslrootcert sslca",
                                    TEXT,
                                    "The authorities that sign the server's certificate.",
                                    POSTGRESQL),
                            key("sslca", TEXT, "The authorities that sign the server's certificate.", MYSQL),
                            key("sslcert", TEXT, "The relay's client certificate.", POSTGRESQL, MYSQL),
                            key("sslkey", TEXT, "That certificate's private key.", POSTGRESQL, MYSQL),
                            key(
                                    "options",
                                    TEXT,
                                    "Server options for each connection, such as -c search_path=app.",
                                    POSTGRESQL),
                            key(
                                    "charset",
                                    TEXT,
                                    "The connection's character set, and that of the original's clients.",
                                    POSTGRESQL,
                                    FIREBIRD),
                            key("autocommit", FLAG, "Whether sqlrclient sessions start in autocommit."),
                            key("connecttimeout timeout", SECONDS, "How long to wait for the server when connecting."),
                            key("querytimeout", SECONDS, "How long a statement may run."),
                            key("dbtype identity", TEXT, "The name that identify reports to sqlrclient clients."),
                            key("faketransactionblocks", FLAG, "The older way to write transactionmodel=\"explicit\"."),
                            key(
                                    "typemangling mangletypes",
                                    TEXT,
                                    "Column types for the original's clients: no for those of their release, yes for standard names, lookup for the catalog's.",
                                    POSTGRESQL),
                            key(
                                    "tablemangling",
                                    TEXT,
                                    "lookup gives sqlrclient clients the table of each result column.",
                                    POSTGRESQL),
                            key(
                                    "enablecolumnisnullable",
                                    FLAG,
                                    "Whether sqlrclient clients are told which result columns are NOT NULL. It costs a query for each result.",
                                    POSTGRESQL),
                            key(
                                    "decodeblobs",
                                    FLAG,
                                    "Whether the original's clients get bytea as raw bytes, or as text.",
                                    POSTGRESQL),
                            key(
                                    "fetchatonce",
                                    number(0, Integer.MAX_VALUE),
                                    "0 tells the original's clients a result's total rows; others stream it at once.",
                                    POSTGRESQL),
                            key(
                                    "lastinsertidfunction",
                                    TEXT,
                                    "The SQL function that gives the last generated id.",
                                    POSTGRESQL,
                                    ORACLE,
                                    FIREBIRD),
                            key(
                                    "busytimeoutms",
                                    number(0, Integer.MAX_VALUE),
                                    "Milliseconds to wait for a locked file.",
                                    SQLITE),
                            key("foundrows", FLAG, "Count the rows matched, not those changed.", MYSQL),
                            key("tns_admin", TEXT, "The folder of tnsnames.ora.", ORACLE),
                            key("sybase", TEXT, "The folder of the interfaces file.", FREETDS, SAP),
                            key("dialect", number(1, 3), "The SQL dialect.", FIREBIRD)),
                    Stream.of(
                                    unused(
                                            "fakebinds maxcolumncount maxselectlistsize maxfieldsize maxfieldlength maxitembuffersize executedirect detachbeforelogin lang"),
                                    unused(
                                            "fetchatonce decodeblobs",
                                            MYSQL,
                                            SQLITE,
                                            ORACLE,
                                            FREETDS,
                                            SAP,
                                            DB2,
                                            INFORMIX,
                                            FIREBIRD),
                                    unused("charset sslcipher sslcapath sslcrl sslcrlpath ignorespace api", MYSQL),
                                    unused("fetchatonce", ROUTER),
                                    unused("nls_lang stmtcachesize rejectduplicatebinds disablekeylookup", ORACLE),
                                    unused("droptemptables globaltemptables", ORACLE, FIREBIRD),
                                    unused(
                                            "language hostname packetsize csversion charset maxbufferedrows",
                                            FREETDS,
                                            SAP),
                                    unused("db2path maxoutbindlobsize", DB2, INFORMIX))
                            .flatMap(keys -> keys))
            .toList();

    /** The keys that a database takes, the everyday ones first. */
    public static List<ConnectKey> of(Dbase dbase) {
        return ALL.stream()
                .filter(key -> key.databases.isEmpty() || key.databases.contains(dbase))
                .toList();
    }

    public static List<ConnectKey> all() {
        return ALL;
    }

    public static Optional<ConnectKey> find(Dbase dbase, String written) {
        return of(dbase).stream().filter(key -> key.isSpelled(written)).findFirst();
    }

    public String name() {
        return spellings.get(0);
    }

    public boolean isSpelled(String written) {
        return spellings.stream().anyMatch(written::equalsIgnoreCase);
    }

    /** Whether it says where the database is or how to log in, so that the editor asks for it. */
    public boolean isCommon(Dbase dbase) {
        if (dbase == ROUTER) {
            return name().equals("instance");
        }
        return dbase == SQLITE
                ? name().equals("db")
                : name().matches("url|host|port|servername|oracle_sid|db|user|password");
    }

    public boolean hasEffect() {
        return !help.isEmpty();
    }

    private static ConnectKey key(String spellings, SettingType<?> type, String help, Dbase... databases) {
        return new ConnectKey(List.of(spellings.split(" ")), type, help, Set.of(databases));
    }

    private static Stream<ConnectKey> unused(String names, Dbase... databases) {
        return Stream.of(names.split(" ")).map(name -> key(name, TEXT, "", databases));
    }
}
