package sqlrelay.config;

import static sqlrelay.config.Elements.AUTH;
import static sqlrelay.config.Elements.CONNECTION;
import static sqlrelay.config.Elements.LISTENER;
import static sqlrelay.config.Elements.PASSWORD_ENCRYPTION;
import static sqlrelay.config.SettingType.FLAG;
import static sqlrelay.config.SettingType.LIST;
import static sqlrelay.config.SettingType.PATH;
import static sqlrelay.config.SettingType.PATTERN;
import static sqlrelay.config.SettingType.SECONDS;
import static sqlrelay.config.SettingType.TEXT;
import static sqlrelay.config.SettingType.atLeast;
import static sqlrelay.config.SettingType.number;
import static sqlrelay.config.SettingType.oneOf;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** The attributes of {@code sqlrelay.conf} that every instance has. {@link AllSettings} adds those of each feature. */
public final class Settings {
    static final SettingsTable TABLE = new SettingsTable();

    private static final int MOST_CONNECTIONS = 4096;
    private static final String USE_JDBC =
            "use dbase=\"jdbc\" with url= in the connect string, and put the database's JDBC driver in the drivers folder";
    private static final String USE_A_PROTOCOL =
            "that protocol is not implemented; use postgresql, mysql or sqlrclient, which serve any database";

    // The instance

    public static final Setting<String> ID = TABLE.instance("id", TEXT, "", "The instance's name, for --id and logs.")
            .required()
            .naming();
    public static final Setting<Boolean> ENABLED = TABLE.instance(
                    "enabled", FLAG, "yes", "Whether the instance runs when no --id is given.")
            .common();
    public static final Setting<Dbase> DBASE = TABLE.instance(
                    "dbase",
                    oneOf(Dbase.class)
                            .withSynonyms(Map.of("oracle8", "oracle", "sybase", "sap", "mariadb", "mysql"))
                            .without(Map.of(
                                    "odbc", "there is no ODBC back end; " + USE_JDBC,
                                    "msql",
                                            "mSQL has no back end here; move the data to another database, or "
                                                    + USE_JDBC,
                                    "lago",
                                            "Lago has no back end here; move the data to another database, or "
                                                    + USE_JDBC)),
                    "oracle",
                    "The kind of database.")
            .common();

    // The pool

    public static final Setting<Integer> CONNECTIONS = TABLE.instance(
                    "connections",
                    number(0, MOST_CONNECTIONS),
                    "5",
                    "Database connections opened at start and kept open.")
            .common();
    public static final Setting<Integer> MAX_CONNECTIONS = TABLE.instance(
                    "maxconnections",
                    number(0, MOST_CONNECTIONS),
                    "0",
                    "The most connections that the pool may grow to.")
            .defaultShownAs("connections")
            .common();
    public static final Setting<Pooling> POOLING = TABLE.instance(
                    "pooling",
                    oneOf(Pooling.class),
                    "auto",
                    "auto shares connections between transactions and pins one to a client that leaves state on it; session gives each client its own.")
            .common();
    public static final Setting<Integer> MAX_QUEUE_LENGTH = TABLE.instance(
                    "maxqueuelength", atLeast(0), "0", "Waiting clients tolerated before the pool grows.")
            .formerly("maxqueuesize")
            .common();
    public static final Setting<Integer> GROW_BY = TABLE.instance(
                    "growby", number(1, MOST_CONNECTIONS), "1", "Connections added each time the pool grows.")
            .common();
    public static final Setting<Duration> TTL = TABLE.instance(
                    "ttl",
                    SECONDS,
                    "60",
                    "Once a connection has been spare this long, an added one closes; 0 closes it after one use.")
            .common();
    public static final Setting<Duration> SOFT_TTL = TABLE.instance(
            "softttl", SECONDS, "0", "Age at which an added connection retires, between uses; 0 is never.");
    public static final Setting<Integer> MAX_SESSION_COUNT = TABLE.instance(
            "maxsessioncount", atLeast(0), "0", "Sessions after which an added connection retires; 0 is no limit.");
    public static final Setting<Integer> MAX_LISTENERS = TABLE.instance(
                    "maxlisteners",
                    atLeast(-1),
                    "-1",
                    "Clients that may wait for a connection before more are refused; -1 is no limit.")
            .common();
    public static final Setting<Duration> LISTENER_TIMEOUT = TABLE.instance(
                    "listenertimeout", SECONDS, "120", "How long a client may wait for a connection; 0 is for ever.")
            .common()
            .changed("a client waits 120 s for a connection, not for ever; set listenertimeout to change that");
    public static final Setting<Duration> IDLE_CLIENT_TIMEOUT = TABLE.instance(
                    "idleclienttimeout",
                    SECONDS,
                    "-1",
                    "Silence after which a client is disconnected; -1 or 0 is never.")
            .common();
    public static final Setting<Boolean> WAIT_FOR_DOWN_DATABASE = TABLE.instance(
            "waitfordowndatabase",
            FLAG,
            "yes",
            "Hold clients through an outage, up to listenertimeout, instead of failing at once.");
    public static final Setting<Boolean> FAST_PATH = TABLE.instance(
            "fastpath", FLAG, "yes", "Batch PostgreSQL reads and reuse their plans where that is proven safe.");
    public static final Setting<List<String>> HARMLESS_FUNCTIONS = TABLE.instance(
            "harmlessfunctions",
            LIST,
            "",
            "Functions that you vouch leave no session state, so that calling them pins no connection.");

    public static final Setting<Integer> SLOW_QUERY_TIME = TABLE.instance(
            "slowquerytime", atLeast(0), "0", "Milliseconds above which a statement is logged as slow; 0 is off.");

    // Sessions

    public static final Setting<EndOfSession> END_OF_SESSION = TABLE.instance(
                    "endofsession",
                    oneOf(EndOfSession.class),
                    "commit",
                    "What a sqlrclient client's clean end of session does to an open transaction. A client that vanishes is always rolled back.")
            .common();
    public static final Setting<Duration> SESSION_TIMEOUT =
            TABLE.instance("sessiontimeout", SECONDS, "600", "How long a suspended session waits to be resumed.");
    public static final Setting<Boolean> OPEN_RESUME_PORT = TABLE.instance(
            "openresumeport",
            FLAG,
            "no",
            "Let the original's clients resume a suspended session over a TCP port that asks for no login.");
    public static final Setting<Integer> MAX_CURSORS = TABLE.instance(
            "maxcursors", number(1, 65_535), "4096", "Cursors that one sqlrclient session may have open.");
    public static final Setting<String> ISOLATION_LEVEL = TABLE.instance(
                    "isolationlevel",
                    TEXT,
                    "",
                    "The isolation level that each session starts with, in the database's words.")
            .defaultShownAs("the database's");
    public static final Setting<TransactionModel> TRANSACTION_MODEL = TABLE.instance(
            "transactionmodel",
            oneOf(TransactionModel.class),
            "native",
            "The transaction behaviour that sqlrclient clients see.");
    public static final Setting<String> BIND_VARIABLE_DELIMITERS =
            TABLE.instance("bindvariabledelimiters", TEXT, "?:@$", "The characters that can start a placeholder.");
    public static final Setting<Boolean> IGNORE_SELECT_DATABASE = TABLE.instance(
            "ignoreselectdatabase",
            FLAG,
            "no",
            "Report success for a sqlrclient switch of database without making it.");

    // Access

    public static final Setting<String> AUTH_TIER = TABLE.instance(
                    "authtier",
                    oneOf("connection", "database")
                            .withSynonyms(Map.of(
                                    "listener",
                                    "connection",
                                    "listener_and_connection",
                                    "connection",
                                    "listener_and_database",
                                    "database"))
                            .without(Map.of("proxied", "Oracle's user switching is not implemented; use database")),
                    "connection",
                    "connection checks logins against the users; database checks them by logging in to the database.")
            .formerly("authentication");
    public static final Setting<String> ALLOWED_IPS = TABLE.instance(
            "allowedips",
            PATTERN,
            "",
            "Client addresses to let in. Alone, it keeps all others out; with deniedips, it lists the exceptions.");
    public static final Setting<String> DENIED_IPS =
            TABLE.instance("deniedips", PATTERN, "", "Client addresses to refuse, unless allowedips matches too.");
    public static final Setting<String> RUN_AS_USER = TABLE.instance(
                    "runasuser",
                    TEXT,
                    "",
                    "The account that the relay must run as; under any other the start is refused.")
            .changed("the relay stays the user who started it, not nobody; start it under an account of its own");
    public static final Setting<String> RUN_AS_GROUP = TABLE.instance(
            "runasgroup", TEXT, "", "The group that the relay must run as; under any other the start is refused.");
    public static final Setting<String> PASSWORD_PATH = TABLE.instance(
                    "passwordpath", PATH, "", "The folder that holds the files named by passwords written as [file].")
            .defaultShownAs("the file's folder");

    // Size limits, which apply once a client has logged in

    public static final Setting<Integer> MAX_QUERY_SIZE = TABLE.instance(
                    "maxquerysize", atLeast(1), "268435456", "Bytes of SQL in one request.")
            .changed(
                    "size and cursor limits default far above the original's; set maxquerysize, maxcursors and the like to lower them");
    public static final Setting<Integer> MAX_BIND_COUNT = TABLE.instance(
                    "maxbindcount", atLeast(1), "65535", "Bind variables in one request.")
            .formerly("maxbindvars");
    public static final Setting<Integer> MAX_BIND_NAME_SIZE = TABLE.instance(
                    "maxbindnamesize", atLeast(1), "1024", "Bytes in a bind variable's name.")
            .formerly("maxbindnamelength");
    public static final Setting<Integer> MAX_STRING_BIND_VALUE_SIZE = TABLE.instance(
                    "maxstringbindvaluesize", atLeast(1), "268435456", "Bytes in a string bind value.")
            .formerly("maxstringbindvaluelength");
    public static final Setting<Integer> MAX_LOB_BIND_VALUE_SIZE = TABLE.instance(
                    "maxlobbindvaluesize", atLeast(1), "1073741823", "Bytes in a BLOB or CLOB bind value.")
            .formerly("maxlobbindvaluelength");
    public static final Setting<Integer> MAX_CLIENT_INFO_SIZE = TABLE.instance(
                    "maxclientinfosize", atLeast(1), "65536", "Bytes in a sqlrclient client's description of itself.")
            .formerly("maxclientinfolength");
    public static final Setting<Integer> MAX_ERROR_SIZE = TABLE.instance(
                    "maxerrorsize", atLeast(1), "65535", "Bytes of an error message sent to a sqlrclient client.")
            .formerly("maxerrorlength");

    // Listeners

    public static final Setting<Protocol> PROTOCOL = TABLE.add(
                    LISTENER,
                    "protocol",
                    oneOf(Protocol.class)
                            .without(Map.of(
                                    "tds",
                                    USE_A_PROTOCOL,
                                    "oracle",
                                    USE_A_PROTOCOL,
                                    "firebird",
                                    USE_A_PROTOCOL,
                                    "teradata",
                                    USE_A_PROTOCOL)),
                    "sqlrclient",
                    "What clients speak here, whatever the database is. metrics serves Prometheus and health checks.")
            .naming();
    public static final Setting<Integer> PORT = TABLE.listener(
                    "port",
                    number(0, 65_535),
                    "9000",
                    "The TCP port; 0 takes a free one. A listener with a socket and no port or addresses opens none.")
            .common();
    public static final Setting<String> SOCKET = TABLE.listener("socket", PATH, "", "A Unix socket to listen on.")
            .formerly("unixport")
            .common();
    public static final Setting<List<String>> ADDRESSES = TABLE.listener(
                    "addresses",
                    LIST,
                    "127.0.0.1",
                    "The addresses to listen on, with commas between; 0.0.0.0 is all of them.")
            .common();
    public static final Setting<Boolean> TLS =
            TABLE.listener("tls", FLAG, "no", "Require TLS of clients.").common();
    public static final Setting<String> TLS_CERT =
            TABLE.listener("tlscert", PATH, "", "The relay's certificate chain, in PEM.");
    public static final Setting<String> TLS_KEY = TABLE.listener(
                    "tlskey", PATH, "", "The certificate's private key, in PEM.")
            .defaultShownAs("in tlscert");
    public static final Setting<String> TLS_PASSWORD = TABLE.listener(
                    "tlspassword", TEXT, "", "The private key's password, or [file].")
            .secret();
    public static final Setting<String> TLS_VERSION =
            TABLE.listener("tlsversion", TEXT, "", "The TLS version to use, such as TLS1.3.");
    public static final Setting<String> TLS_CIPHERS =
            TABLE.listener("tlsciphers", TEXT, "", "The cipher suites to allow.");
    public static final Setting<Boolean> TLS_VALIDATE =
            TABLE.listener("tlsvalidate", FLAG, "no", "Demand a client certificate signed by tlsca.");
    public static final Setting<String> TLS_CA =
            TABLE.listener("tlsca", PATH, "", "The authorities that sign client certificates, in PEM.");
    public static final Setting<Integer> TLS_DEPTH =
            TABLE.listener("tlsdepth", atLeast(0), "9", "The longest chain accepted for a client certificate.");
    public static final Setting<String> PASSWORDS = TABLE.add(
            LISTENER,
            "passwords",
            oneOf("scram-sha-256", "md5", "cleartext"),
            "scram-sha-256",
            "How a postgresql listener asks for passwords.");
    public static final Setting<String> ENDPOINTS =
            TABLE.add(LISTENER, "endpoints", PATH, "", "The file that defines an http listener's URLs.");

    // Users

    public static final Setting<String> USER = TABLE.add(Elements.USER, "user", TEXT, "", "The login name.")
            .required()
            .naming();
    public static final Setting<String> PASSWORD = TABLE.add(
                    Elements.USER,
                    "password",
                    TEXT,
                    "",
                    "A hash from relayctl passwd, a PostgreSQL verifier, the password itself, or [file].")
            .secret()
            .common();
    public static final Setting<String> PASSWORD_ENV = TABLE.add(
            Elements.USER,
            "passwordenv",
            TEXT,
            "",
            "The environment variable that holds the password, instead of password.");
    public static final Setting<String> USER_ENCRYPTION = TABLE.add(
                    Elements.USER,
                    "passwordencryptionid",
                    TEXT,
                    "",
                    "The passwordencryption that the password is written in.")
            .formerly("passwordencryption");
    public static final Setting<Boolean> ADMIN = TABLE.add(
                    Elements.USER, "admin", FLAG, "no", "Whether this login may administer the relay.")
            .common();

    public static final Setting<Instant> VALID_UNTIL = TABLE.add(
            Elements.USER,
            "validuntil",
            SettingType.MOMENT,
            "infinity",
            "When the login expires, such as 2030-01-31 or 2030-01-31T18:00+01:00; UTC unless an offset is given.");

    // Database servers

    public static final Setting<String> CONNECTION_ID = TABLE.add(
                    CONNECTION, "connectionid", TEXT, "", "The server's name in logs and commands.")
            .defaultShownAs("instance id-number")
            .naming();
    public static final Setting<ConnectString> STRING = TABLE.add(
                    CONNECTION,
                    "string",
                    SettingType.CONNECT_STRING,
                    "",
                    "How to reach the database: key=value pairs with semicolons between.")
            .secret()
            .common();
    public static final Setting<Integer> METRIC = TABLE.add(
                    CONNECTION,
                    "metric",
                    number(-1_000_000, 1_000_000),
                    "1",
                    "This server's share of the connections, relative to the others.")
            .common();
    public static final Setting<String> CONNECTION_ENCRYPTION = TABLE.add(
                    CONNECTION,
                    "passwordencryptionid",
                    TEXT,
                    "",
                    "The rot or aes128 passwordencryption that the string's password is written in.")
            .formerly("passwordencryption");

    // Modules

    public static final Setting<String> AUTH_MODULE = TABLE.add(
                    AUTH,
                    "module",
                    TEXT,
                    "",
                    "userlist, database or connectstrings; with sqlrclient_ or postgresql_ in front, for that protocol alone.")
            .required()
            .naming();
    public static final Setting<Boolean> AUTH_ENABLED =
            TABLE.add(AUTH, "enabled", FLAG, "yes", "Whether the module is used.");
    public static final Setting<String> ENCRYPTION_ID = TABLE.add(
                    PASSWORD_ENCRYPTION, "id", TEXT, "", "The name that passwordencryptionid refers to.")
            .required()
            .naming();
    public static final Setting<String> ENCRYPTION_MODULE = TABLE.add(
                    PASSWORD_ENCRYPTION,
                    "module",
                    oneOf("rot", "aes128", "md5", "sha1", "sha256")
                            .without(Map.of(
                                    "des",
                                    "DES crypt is not implemented; set the passwords again with relayctl passwd",
                                    "crypt",
                                    "DES crypt is not implemented; set the passwords again with relayctl passwd")),
                    "rot",
                    "rot and aes128 can be reversed; the digests serve only for logins to the relay.")
            .defaultShownAs("")
            .required();
    public static final Setting<Boolean> ENCRYPTION_ENABLED =
            TABLE.add(PASSWORD_ENCRYPTION, "enabled", FLAG, "yes", "Whether the module is used.");
    public static final Setting<Integer> ROT_COUNT = TABLE.add(
            PASSWORD_ENCRYPTION,
            "count",
            number(-1_000_000, 1_000_000),
            "0",
            "For rot: places that letters and digits were moved by.");
    public static final Setting<String> AES_KEY = TABLE.add(
                    PASSWORD_ENCRYPTION, "key", TEXT, "", "For aes128: the key as 32 hexadecimal digits, or [file].")
            .secret();

    // Query translations

    public static final Setting<String> TRANSLATION_MODULE = translation(
                    "module",
                    oneOf("patterns", "normalize")
                            .without(Map.of(
                                    "listagg_to_string_agg", "it is not implemented; write a pattern instead",
                                    "sequence_nextval", "it is not implemented; write a pattern instead")),
                    "patterns",
                    "What it does.")
            .required();
    public static final Setting<String> CONVERT_CASE = translation(
            "convertcase", oneOf("lower", "upper", "no"), "lower", "For normalize: the case of unquoted words.");
    public static final Setting<String> CONVERT_CASE_DOUBLE_QUOTED = translation(
            "convertcasedoublequoted",
            oneOf("lower", "upper", "yes", "no"),
            "no",
            "For normalize: the case of names in double quotes; yes follows convertcase.");
    public static final Setting<String> CONVERT_CASE_BACK_QUOTED = translation(
            "convertcasebackquoted",
            oneOf("lower", "upper", "yes", "no"),
            "no",
            "For normalize: the case of names in backticks; yes follows convertcase.");
    public static final Setting<Boolean> REMOVE_DOUBLE_QUOTES =
            translation("removedoublequotes", FLAG, "no", "For normalize: take the double quotes off plain names.");
    public static final Setting<Boolean> REMOVE_BACK_QUOTES =
            translation("removebackquotes", FLAG, "no", "For normalize: take the backticks off plain names.");
    public static final Setting<Boolean> SLASH_ESCAPE = translation(
            "slashescape", FLAG, "yes", "For normalize: double each quote that a backslash escapes in a string.");
    public static final Setting<String> PATTERN_FROM =
            TABLE.add(Elements.PATTERN, "from", TEXT, "", "What to replace.").common();
    public static final Setting<String> PATTERN_TO = TABLE.add(
                    Elements.PATTERN,
                    "to",
                    TEXT,
                    "",
                    "The replacement. For a regex, a backslash and a digit stand for a group.")
            .common();
    public static final Setting<String> PATTERN_MATCH = TABLE.add(
            Elements.PATTERN, "match", TEXT, "", "In place of from: what to hand to the patterns inside this one.");
    public static final Setting<String> PATTERN_TYPE = TABLE.add(
            Elements.PATTERN,
            "type",
            oneOf("string", "cistring", "regex"),
            "string",
            "Whether from or match is exact text, text in any case, or a regular expression.");
    public static final Setting<String> PATTERN_SCOPE = TABLE.add(
            Elements.PATTERN,
            "scope",
            oneOf("code", "outsidequotes", "insidequotes", "anywhere"),
            "code",
            "Where an outermost pattern matches; code may span a string literal but never starts or ends in one.");
    public static final Setting<Boolean> PATTERN_GLOBAL =
            TABLE.add(Elements.PATTERN, "global", FLAG, "yes", "For a regex: every match, or only the first.");

    static {
        translation("enabled", FLAG, "yes", "Whether the module is used.");
        translation("foreigndecimals", FLAG, "no", "Read commas as decimal points.")
                .refused("write decimals with a point");
        translation("doubleescape", FLAG, "yes", "Read a doubled quote as one.")
                .refused("let doubled quotes mean what they do to the database");
    }

    private Settings() {}

    private static <T> Setting<T> translation(String name, SettingType<T> type, String defaultText, String help) {
        return TABLE.add(Elements.TRANSLATION, name, type, defaultText, help);
    }
}
