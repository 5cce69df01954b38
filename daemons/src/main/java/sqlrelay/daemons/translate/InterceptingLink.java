package sqlrelay.daemons.translate;

import io.netty.buffer.ByteBuf;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.net.Framer;
import sqlrelay.daemons.net.Transport;
import sqlrelay.daemons.session.Link;

/** Looks at the messages of a client's stream on their way into a link. What it leaves alone streams through. */
public abstract class InterceptingLink implements Link {
    /** For what a message holds beside its SQL. */
    private static final int MARGIN = 1 << 19;

    private final Link link;
    private final Link.Peer peer;
    private final Framer input;
    private final int longestSql;
    private boolean dropsPieces;

    protected InterceptingLink(Link link, Link.Peer peer, Framer input, int longestSql) {
        this.longestSql = longestSql;
        this.link = link;
        this.peer = peer;
        this.input = input;
    }

    /** Writes the next message or begins to take it in pieces, or returns false if too little of it is here. */
    protected abstract boolean step(ByteBuf out);

    @Override
    public final void receive(ByteBuf bytes) {
        input.add(bytes);
        ByteBuf out = Transport.ALLOCATOR.ioBuffer();
        try {
            do {
                input.movePiece(dropsPieces ? null : out);
                dropsPieces &= input.isInPieces();
            } while (!input.isInPieces() && step(out));
        } catch (RelayError unacceptable) {
            out.release();
            close();
            peer.onFailed(unacceptable);
            return;
        }
        input.trim();
        link.receive(out);
    }

    @Override
    public final void onPeerWritable() {
        link.onPeerWritable();
    }

    @Override
    public final void cancel() {
        link.cancel();
    }

    @Override
    public void close() {
        input.release();
        link.close();
    }

    @Override
    public final Reading reading() {
        return link.reading();
    }

    /** The message that is about to be taken in pieces goes nowhere. */
    protected final void dropPieces() {
        dropsPieces = true;
    }

    /** A statement that every database rejects by quoting it, so the error comes in its turn and has its usual effects. */
    public static String refusal(String reason) {
        return "'sqlrelay: " + reason + "'";
    }

    protected final void requireHoldable(int size) {
        if (size - MARGIN > longestSql) {
            throw new RelayError(
                    ErrorKind.LIMIT_EXCEEDED,
                    "the statement is longer than the limit of %d bytes".formatted(longestSql),
                    "The limit is maxquerysize, or an eighth of the relay's heap if that is less.",
                    "Send large values as parameters, or raise the limit.");
        }
    }
}
