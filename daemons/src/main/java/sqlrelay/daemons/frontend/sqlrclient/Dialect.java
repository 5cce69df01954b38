package sqlrelay.daemons.frontend.sqlrclient;

import sqlrelay.client.protocol.Extension;
import sqlrelay.client.protocol.Markers;

/** The variant of the protocol that a client stated in its HELLO. */
record Dialect(int marker, int version) {
    private static final int NEWEST_VERSION = 3;

    /** Stands in until the client has said. */
    static final Dialect UNSTATED = new Dialect(0, NEWEST_VERSION);

    static boolean isMarker(int code) {
        return code == Markers.OLD || code == Markers.NEW || code == Markers.EXTENDED;
    }

    boolean isSupported() {
        return isExtended() ? version == Extension.VERSION : marker != 0 && version >= 1 && version <= NEWEST_VERSION;
    }

    boolean isExtended() {
        return marker == Markers.EXTENDED;
    }

    /** Whether the client is of a release up to 2.1, and so expects what those servers sent. */
    boolean isOld() {
        return marker == Markers.OLD;
    }

    boolean hasVersion(int least) {
        return isExtended() || version >= least;
    }
}
