package sqlrelay.daemons.pgwire;

/** The constants of PostgreSQL's protocol, version 3. */
public final class PgProtocol {
    public static final int VERSION_3 = 3 << 16;
    public static final int CANCEL_REQUEST = 80877102;
    public static final int SSL_REQUEST = 80877103;
    public static final int GSS_REQUEST = 80877104;

    /** The type byte and the length. */
    public static final int HEADER = 5;

    // From the client.
    public static final byte BIND = 'B';
    public static final byte CLOSE = 'C';
    public static final byte DESCRIBE = 'D';
    public static final byte EXECUTE = 'E';
    public static final byte FUNCTION_CALL = 'F';
    public static final byte FLUSH = 'H';
    public static final byte PARSE = 'P';
    public static final byte QUERY = 'Q';
    public static final byte SYNC = 'S';
    public static final byte TERMINATE = 'X';
    public static final byte COPY_FAIL = 'f';
    public static final byte PASSWORD = 'p';

    // In both directions.
    public static final byte COPY_DATA = 'd';
    public static final byte COPY_DONE = 'c';

    // From the server.
    public static final byte PARSE_COMPLETE = '1';
    public static final byte BIND_COMPLETE = '2';
    public static final byte CLOSE_COMPLETE = '3';
    public static final byte NOTIFICATION = 'A';
    public static final byte COMMAND_COMPLETE = 'C';
    public static final byte DATA_ROW = 'D';
    public static final byte ERROR = 'E';
    public static final byte COPY_IN = 'G';
    public static final byte COPY_OUT = 'H';
    public static final byte EMPTY_QUERY = 'I';
    public static final byte BACKEND_KEY = 'K';
    public static final byte NOTICE = 'N';
    public static final byte AUTHENTICATION = 'R';
    public static final byte PARAMETER_STATUS = 'S';
    public static final byte ROW_DESCRIPTION = 'T';
    public static final byte READY = 'Z';
    public static final byte NO_DATA = 'n';
    public static final byte PORTAL_SUSPENDED = 's';
    public static final byte PARAMETER_DESCRIPTION = 't';
    public static final byte NEGOTIATE_VERSION = 'v';

    // What Describe and Close refer to.
    public static final byte STATEMENT = 'S';
    public static final byte PORTAL = 'P';

    // ReadyForQuery's status.
    public static final byte IDLE = 'I';
    public static final byte IN_TRANSACTION = 'T';
    public static final byte IN_FAILED_TRANSACTION = 'E';

    // Authentication's subtypes.
    public static final int AUTH_OK = 0;
    public static final int AUTH_CLEARTEXT = 3;
    public static final int AUTH_MD5 = 5;
    public static final int AUTH_SASL = 10;
    public static final int AUTH_SASL_CONTINUE = 11;
    public static final int AUTH_SASL_FINAL = 12;

    private PgProtocol() {}
}
