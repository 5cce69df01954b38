package sqlrelay.client.protocol;

import org.jspecify.annotations.Nullable;

/** The requests of the sqlrclient protocol. Those from {@link #LOGIN} on belong to the extension. */
public enum Command {
    NEW_QUERY(0),
    FETCH(1),
    ABORT(2),
    SUSPEND_RESULT(3),
    RESUME_RESULT(4),
    SUSPEND_SESSION(5),
    END_SESSION(6),
    PING(7),
    IDENTIFY(8),
    COMMIT(9),
    ROLLBACK(10),
    AUTH(11),
    SET_AUTOCOMMIT(12),
    REEXECUTE(13),
    FETCH_BIND_CURSOR(14),
    DB_VERSION(15),
    BIND_FORMAT(16),
    SERVER_VERSION(17),
    LIST_CATALOGS(18),
    LIST_TABLES_OLD(19),
    LIST_COLUMNS(20),
    SELECT_DATABASE(21),
    CURRENT_DATABASE(22),
    LAST_INSERT_ID(23),
    BEGIN(24),
    QUERY_TREE(25),
    DB_HOST_NAME(27),
    DB_IP_ADDRESS(28),
    TRANSLATED_QUERY(29),
    LIST_PROCEDURE_PARAMETERS(30),
    LIST_TYPES(31),
    LIST_PROCEDURES(32),
    LIST_SCHEMAS(33),
    LIST_TABLE_TYPES(34),
    LIST_PRIMARY_KEYS(35),
    LIST_INDEXES(36),
    CURRENT_SCHEMA(37),
    NEXT_RESULT(38),
    LIST_TABLES(39),
    NEXTVAL_FORMAT(40),
    SELECT_SCHEMA(41),
    SET_ISOLATION(42),
    GET_ISOLATION(43),
    DB_FEATURES(44),
    GET_AUTOCOMMIT(45),
    LIST_LAST_INSERT_ID(46),
    SELECT_CATALOG(47),
    CURRENT_CATALOG(48),
    DATABASE_IS_SCHEMA(49),
    LIST_DATABASES(50),
    DEFAULT_ISOLATION(51),
    CURRENT_USER(52),
    SET_TX_MODEL(53),
    GET_TX_MODEL(54),
    NATIVE_TX_MODEL(55),
    IN_TRANSACTION(56),
    LOGIN(256),
    LOGIN_PROOF(257),
    CANCEL(258),
    DESCRIBE(259),
    LIST(260),
    LOAD_BEGIN(261),
    LOAD_ROWS(262),
    LOAD_END(263),
    FINISH_SESSION(264);

    private static final @Nullable Command[] BY_CODE = new Command[FINISH_SESSION.code + 1];

    static {
        for (Command command : values()) {
            BY_CODE[command.code] = command;
        }
    }

    private final int code;

    Command(int code) {
        this.code = code;
    }

    /** The command with this code, or null if there is none. */
    public static @Nullable Command of(int code) {
        return code >= 0 && code < BY_CODE.length ? BY_CODE[code] : null;
    }

    public int code() {
        return code;
    }

    public boolean isExtension() {
        return code >= LOGIN.code;
    }
}
