package sqlrelay.daemons.translate;

import io.netty.buffer.ByteBuf;
import sqlrelay.daemons.pgwire.PgFramer;
import sqlrelay.daemons.pgwire.PgLink;
import sqlrelay.daemons.pgwire.PgProtocol;
import sqlrelay.daemons.pgwire.PgReader;
import sqlrelay.daemons.pgwire.PgWriter;

/** Translates the texts of Query and Parse messages. */
public final class PgTranslation extends TranslatingLink implements PgLink {
    private final PgFramer input;

    private PgTranslation(Translator translator, PgLink link, PgLink.Peer peer, PgFramer input) {
        super(translator, link, peer, input);
        this.input = input;
    }

    public static PgLink.Source around(PgLink.Source source, Translator translator) {
        return translator.isEmpty()
                ? source
                : (client, processId, startup, peer) -> new PgTranslation(
                        translator, source.link(client, processId, startup, peer), peer, new PgFramer());
    }

    @Override
    protected boolean step() {
        if (!input.hasHeader()) {
            return false;
        }
        byte type = input.type();
        if (type != PgProtocol.QUERY && type != PgProtocol.PARSE) {
            input.beginPieces(input.size());
            return true;
        }
        requireHoldable(input.size());
        if (!input.hasMessage()) {
            return false;
        }
        PgReader message = new PgReader(input.bytes());
        ByteBuf out = out();
        int begun = PgWriter.begin(out, type);
        if (type == PgProtocol.PARSE) {
            PgWriter.string(out, message.string());
        }
        PgWriter.string(out, translate(message.string()));
        out.writeBytes(input.bytes(), message.position(), message.remaining());
        PgWriter.end(out, begun);
        input.skip();
        return true;
    }
}
