package sqlrelay.client.protocol;

/** What a reply starts with. */
public final class Status {
    public static final int ERROR = 0;
    public static final int OK = 1;

    /** An error that ends the session. */
    public static final int FATAL = 2;

    /** Extension only: a notice, and then another status. */
    public static final int NOTICE = Tag.NOTICE;

    private Status() {}
}
