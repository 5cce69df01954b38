package sqlrelay.client.protocol;

/** The first two bytes of a connection, which name the family of its protocol. */
public final class Markers {
    /** Releases up to 2.1. */
    public static final int OLD = 0x5352;

    public static final int NEW = 0x5353;
    public static final int EXTENDED = 0x5358;

    private Markers() {}
}
