package sqlrelay.client.protocol;

/** What a value in a row, or an output value, starts with. */
public final class Tag {
    public static final int NULL = 0;
    public static final int BYTES = 1;
    public static final int LONG_VALUE = 2;

    /** In version 1, also the end of the rows. */
    public static final int END_OF_LONG_VALUE = 3;

    public static final int CURSOR = 4;
    public static final int INTEGER = 5;
    public static final int DOUBLE = 6;
    public static final int DATE = 7;

    /** The end of the rows, or of a list of output values. */
    public static final int END = 8;

    public static final int ERROR = 9;

    /** Extension only. */
    public static final int NOTICE = 10;

    private Tag() {}
}
