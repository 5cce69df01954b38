package sqlrelay.daemons.backend.mysql.session;

import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.backend.mysql.connection.MyConnection;
import sqlrelay.daemons.mywire.MyFramer;
import sqlrelay.daemons.mywire.MyProtocol;

/** Streams the file of a LOAD DATA LOCAL from the client to the server. An empty payload ends it. */
final class Upload {
    private final MyFramer input;
    private boolean payloadGoesOn;
    private boolean lastPacket;

    Upload(MyFramer input) {
        this.input = input;
    }

    boolean hasPiece() {
        return input.isInPieces() ? input.bytes().isReadable() : input.hasHeader();
    }

    /** Moves what is here of one packet, or drops it if no connection waits for it. Tells whether that was the end. */
    boolean movePiece(@Nullable MyConnection target) {
        if (!input.isInPieces()) {
            lastPacket = input.length() == 0 && !payloadGoesOn;
            payloadGoesOn = input.length() == MyProtocol.LONGEST_PACKET;
            input.beginPieces(input.size());
        }
        input.movePiece(target == null ? null : target.out());
        return lastPacket;
    }
}
