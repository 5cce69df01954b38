package sqlrelay.daemons.translate;

import io.netty.buffer.ByteBuf;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.sql.SecondBytes;
import sqlrelay.daemons.net.Framer;
import sqlrelay.daemons.net.Transport;
import sqlrelay.daemons.session.Link;

/** Rewrites the SQL in a client's stream on its way into a link. Everything else streams through. */
abstract class TranslatingLink implements Link {
    /** For what a message holds beside its SQL. */
    private static final int MARGIN = 1 << 19;

    private final Translator translator;
    private final Link link;
    private final Link.Peer peer;
    private final Framer input;

    TranslatingLink(Translator translator, Link link, Link.Peer peer, Framer input) {
        this.translator = translator;
        this.link = link;
        this.peer = peer;
        this.input = input;
    }

    /** Writes the next message or begins to take it in pieces, or returns false if too little of it is here. */
    abstract boolean step(ByteBuf out);

    @Override
    public final void receive(ByteBuf bytes) {
        input.add(bytes);
        ByteBuf out = Transport.ALLOCATOR.ioBuffer();
        try {
            do {
                input.movePiece(out);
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
    public final void close() {
        input.release();
        link.close();
    }

    final String translate(String sql) {
        Reading reading = link.reading();
        try {
            String masked = SecondBytes.mask(sql, reading.characterSet(), reading.rules());
            return SecondBytes.unmask(translator.translateView(masked, reading.rules()));
        } catch (RelayError tooSlow) {
            return refusal(String.valueOf(tooSlow.getMessage()));
        }
    }

    /** A statement that every database rejects by quoting it, so the error comes in its turn and has its usual effects. */
    static String refusal(String reason) {
        return "'sqlrelay: " + reason + "'";
    }

    final void requireHoldable(int size) {
        if (size - MARGIN > translator.longestSql()) {
            throw new RelayError(
                    ErrorKind.LIMIT_EXCEEDED,
                    "the statement is longer than the limit of %d bytes".formatted(translator.longestSql()),
                    "The limit is maxquerysize, or an eighth of the relay's heap if that is less.",
                    "Send large values as parameters, or raise the limit.");
        }
    }
}
