package sqlrelay.client.protocol;

/** The type of an entry in a list of binds. */
public final class BindType {
    public static final int NULL = 0;
    public static final int STRING = 1;
    public static final int INTEGER = 2;
    public static final int DOUBLE = 3;
    public static final int BLOB = 4;
    public static final int CLOB = 5;
    public static final int CURSOR = 6;
    public static final int DATE = 7;
    public static final int ARRAY = 10;

    /** Extension only: a value type and bytes. */
    public static final int TYPED = 256;

    private BindType() {}
}
