package sqlrelay.client.protocol;

/** The relay's own error numbers. */
public final class ErrorCode {
    /** The one failed result that no cursor id follows. */
    public static final int NO_CURSOR = 900000;

    public static final int CLIENT_INFO_TOO_LONG = 900001;
    public static final int QUERY_TOO_LONG = 900002;
    public static final int TOO_MANY_BINDS = 900003;
    public static final int BIND_NAME_TOO_LONG = 900004;
    public static final int STRING_BIND_TOO_LONG = 900005;
    public static final int LOB_BIND_TOO_LONG = 900006;
    public static final int DUPLICATE_BIND_NAME = 900007;
    public static final int RESULT_NOT_SUSPENDED = 900009;
    public static final int QUEUE_FULL = 900010;
    public static final int NO_WORKER = 900011;
    public static final int LOGIN_REFUSED = 900012;
    public static final int POOL_TIMEOUT = 900013;
    public static final int DATABASES_DOWN = 900014;
    public static final int NO_LAST_INSERT_ID = 900015;
    public static final int INVALID_BIND_NAME = 900016;
    public static final int NO_SUCH_DATABASE = 900018;
    public static final int NOT_IMPLEMENTED = 900019;
    public static final int NOT_LOGGED_IN = 900035;
    public static final int UNSUPPORTED_VERSION = 900037;

    /** Extension only: a chained request was not run, because the one before it failed. */
    public static final int SKIPPED = 900100;

    public static final int AUTOCOMMIT_ON_IN_TRANSACTION = 999995;
    public static final int AUTOCOMMIT_OFF_IN_TRANSACTION = 999996;

    private ErrorCode() {}
}
