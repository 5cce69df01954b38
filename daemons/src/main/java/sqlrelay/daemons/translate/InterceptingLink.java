package sqlrelay.daemons.translate;

import io.netty.buffer.ByteBuf;
import io.netty.util.ReferenceCountUtil;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.net.Framer;
import sqlrelay.daemons.net.Transport;
import sqlrelay.daemons.session.Link;
import sqlrelay.daemons.sharing.session.Sharing;

/** Looks at the messages of a client's stream on their way into a link. What it leaves alone streams through. */
public abstract class InterceptingLink implements Link {
    /** For what a message holds beside its SQL. */
    private static final int MARGIN = 1 << 19;

    private final Link link;
    private final Link.Peer peer;
    private final Framer input;
    private final int longestSql;
    private boolean dropsPieces;

    // Within one round: the stretch of input that has passed but is not yet in the output, and that output.
    private int passedFrom;
    private int passedTo;
    private @Nullable ByteBuf out;

    protected InterceptingLink(Link link, Link.Peer peer, Framer input, int longestSql) {
        this.longestSql = longestSql;
        this.link = link;
        this.peer = peer;
        this.input = input;
    }

    /**
     * Begins to take the next message in pieces, which then pass; or consumes it, having written what is to go in its place.
     * It returns false if too little of it is here.
     */
    protected abstract boolean step();

    @Override
    public final void receive(ByteBuf bytes) {
        input.add(bytes);
        ByteBuf all = input.bytes();
        passedFrom = all.readerIndex();
        try {
            do {
                takePiece();
                passedTo = all.readerIndex();
            } while (!input.isInPieces() && stepPast());
        } catch (RelayError unacceptable) {
            ReferenceCountUtil.release(out);
            out = null;
            close();
            peer.onFailed(unacceptable);
            return;
        }
        // Input that passes whole and unchanged needs no copy.
        boolean isUnchanged = out == null && !all.isReadable();
        ByteBuf passed = isUnchanged ? all.retain() : out();
        out = null;
        input.trim();
        link.receive(isUnchanged ? passed.readerIndex(passedFrom) : passed);
    }

    /** Where to write in place of the next message. */
    protected final ByteBuf out() {
        if (out == null) {
            out = Transport.ALLOCATOR.ioBuffer();
        }
        out.writeBytes(input.bytes(), passedFrom, passedTo - passedFrom);
        passedFrom = passedTo;
        return out;
    }

    private void takePiece() {
        passedTo = input.bytes().readerIndex();
        if (dropsPieces) {
            out();
        }
        input.movePiece(null);
        passedFrom = dropsPieces ? input.bytes().readerIndex() : passedFrom;
        dropsPieces &= input.isInPieces();
    }

    private boolean stepPast() {
        boolean stepped = step();
        int after = input.bytes().readerIndex();
        if (after != passedTo) {
            out();
            passedFrom = after;
            passedTo = after;
        }
        return stepped;
    }

    @Override
    public final void onPeerWritable() {
        link.onPeerWritable();
    }

    @Override
    public final CompletableFuture<Boolean> renew(boolean seemsClean) {
        return link.renew(seemsClean);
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
            throw Sharing.tooLong("statement", longestSql, "Send large values as parameters");
        }
    }
}
