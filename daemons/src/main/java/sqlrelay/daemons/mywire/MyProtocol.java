package sqlrelay.daemons.mywire;

/** The numbers of MySQL's client/server protocol, under the names that its documentation gives them. */
public final class MyProtocol {
    public static final int HEADER = 4;
    public static final int LONGEST_PACKET = 0xffffff;

    // The first byte of an answer.
    public static final int OK = 0x00;
    public static final int AUTH_MORE_DATA = 0x01;
    public static final int LOCAL_INFILE = 0xfb;
    public static final int EOF = 0xfe;
    public static final int AUTH_SWITCH = 0xfe;
    public static final int ERR = 0xff;

    /** Stands for NULL in a row of text. */
    public static final int NULL = 0xfb;

    public static final int COM_QUIT = 0x01;
    public static final int COM_INIT_DB = 0x02;
    public static final int COM_QUERY = 0x03;
    public static final int COM_FIELD_LIST = 0x04;
    public static final int COM_REFRESH = 0x07;
    public static final int COM_STATISTICS = 0x09;
    public static final int COM_PROCESS_KILL = 0x0c;
    public static final int COM_PING = 0x0e;
    public static final int COM_CHANGE_USER = 0x11;
    public static final int COM_STMT_PREPARE = 0x16;
    public static final int COM_STMT_EXECUTE = 0x17;
    public static final int COM_STMT_SEND_LONG_DATA = 0x18;
    public static final int COM_STMT_CLOSE = 0x19;
    public static final int COM_STMT_RESET = 0x1a;
    public static final int COM_SET_OPTION = 0x1b;
    public static final int COM_STMT_FETCH = 0x1c;
    public static final int COM_RESET_CONNECTION = 0x1f;

    // MariaDB's bulk execution: the command, its flag, and the indicators that stand before each value.
    public static final int COM_STMT_BULK_EXECUTE = 0xfa;
    public static final int BULK_SEND_TYPES = 128;
    public static final int INDICATOR_NONE = 0;
    public static final int INDICATOR_NULL = 1;

    public static final int CLIENT_LONG_PASSWORD = 1;
    public static final int CLIENT_FOUND_ROWS = 1 << 1;
    public static final int CLIENT_LONG_FLAG = 1 << 2;
    public static final int CLIENT_CONNECT_WITH_DB = 1 << 3;
    public static final int CLIENT_LOCAL_FILES = 1 << 7;
    public static final int CLIENT_IGNORE_SPACE = 1 << 8;
    public static final int CLIENT_PROTOCOL_41 = 1 << 9;
    public static final int CLIENT_INTERACTIVE = 1 << 10;
    public static final int CLIENT_SSL = 1 << 11;
    public static final int CLIENT_TRANSACTIONS = 1 << 13;
    public static final int CLIENT_SECURE_CONNECTION = 1 << 15;
    public static final int CLIENT_MULTI_STATEMENTS = 1 << 16;
    public static final int CLIENT_MULTI_RESULTS = 1 << 17;
    public static final int CLIENT_PS_MULTI_RESULTS = 1 << 18;
    public static final int CLIENT_PLUGIN_AUTH = 1 << 19;
    public static final int CLIENT_CONNECT_ATTRS = 1 << 20;
    public static final int CLIENT_PLUGIN_AUTH_LENENC_CLIENT_DATA = 1 << 21;

    /** Among MariaDB's further capabilities, which end the reserved bytes of a side that lacks CLIENT_LONG_PASSWORD. */
    public static final int MARIADB_CLIENT_STMT_BULK_OPERATIONS = 1 << 2;

    public static final int SERVER_STATUS_IN_TRANS = 1;
    public static final int SERVER_STATUS_AUTOCOMMIT = 1 << 1;
    public static final int SERVER_MORE_RESULTS_EXISTS = 1 << 3;
    public static final int SERVER_STATUS_CURSOR_EXISTS = 1 << 6;
    public static final int SERVER_STATUS_LAST_ROW_SENT = 1 << 7;
    public static final int SERVER_STATUS_NO_BACKSLASH_ESCAPES = 1 << 9;
    public static final int SERVER_PS_OUT_PARAMS = 1 << 12;
    public static final int SERVER_STATUS_IN_TRANS_READONLY = 1 << 13;

    /** MariaDB only. */
    public static final int SERVER_STATUS_ANSI_QUOTES = 1 << 15;

    public static final int TYPE_DECIMAL = 0;
    public static final int TYPE_TINY = 1;
    public static final int TYPE_SHORT = 2;
    public static final int TYPE_LONG = 3;
    public static final int TYPE_FLOAT = 4;
    public static final int TYPE_DOUBLE = 5;
    public static final int TYPE_NULL = 6;
    public static final int TYPE_TIMESTAMP = 7;
    public static final int TYPE_LONGLONG = 8;
    public static final int TYPE_INT24 = 9;
    public static final int TYPE_DATE = 10;
    public static final int TYPE_TIME = 11;
    public static final int TYPE_DATETIME = 12;
    public static final int TYPE_YEAR = 13;
    public static final int TYPE_VARCHAR = 15;
    public static final int TYPE_BIT = 16;
    public static final int TYPE_JSON = 245;
    public static final int TYPE_NEWDECIMAL = 246;
    public static final int TYPE_TINY_BLOB = 249;
    public static final int TYPE_MEDIUM_BLOB = 250;
    public static final int TYPE_LONG_BLOB = 251;
    public static final int TYPE_BLOB = 252;
    public static final int TYPE_VAR_STRING = 253;
    public static final int TYPE_STRING = 254;
    public static final int TYPE_GEOMETRY = 255;

    public static final int NOT_NULL_FLAG = 1;
    public static final int PRI_KEY_FLAG = 1 << 1;
    public static final int UNIQUE_KEY_FLAG = 1 << 2;
    public static final int MULTIPLE_KEY_FLAG = 1 << 3;
    public static final int BLOB_FLAG = 1 << 4;
    public static final int UNSIGNED_FLAG = 1 << 5;
    public static final int ZEROFILL_FLAG = 1 << 6;
    public static final int BINARY_FLAG = 1 << 7;
    public static final int ENUM_FLAG = 1 << 8;
    public static final int AUTO_INCREMENT_FLAG = 1 << 9;
    public static final int SET_FLAG = 1 << 11;

    // Collations.
    public static final int UTF8MB4_GENERAL_CI = 45;
    public static final int BINARY = 63;

    private MyProtocol() {}
}
