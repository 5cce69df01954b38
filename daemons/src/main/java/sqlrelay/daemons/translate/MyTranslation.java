package sqlrelay.daemons.translate;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static sqlrelay.daemons.mywire.MyProtocol.LONGEST_PACKET;

import io.netty.buffer.ByteBuf;
import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.mywire.MyFramer;
import sqlrelay.daemons.mywire.MyLink;
import sqlrelay.daemons.mywire.MyProtocol;
import sqlrelay.daemons.mywire.MyWriter;
import sqlrelay.daemons.session.Client;

/** Translates the texts of COM_QUERY and COM_STMT_PREPARE. */
public final class MyTranslation extends TranslatingLink implements MyLink {
    private static final int LAST_SEQUENCE = 255;

    private final MyFramer input;
    /** A long file's packets count up to 255 and then from 0 again, which otherwise marks a command. */
    private boolean wrapsAround;
    /** After COM_CHANGE_USER the link hands the stream back, so none of it may wait here. */
    private boolean handedOver;

    MyTranslation(Translator translator, MyLink link, MyLink.Peer peer, MyFramer input) {
        super(translator, link, peer, input);
        this.input = input;
    }

    public static MyLink.Source around(MyLink.Source source, Translator translator) {
        if (translator.isEmpty()) {
            return source;
        }
        return new MyLink.Source() {
            @Override
            public @Nullable Greeting greeting() {
                return source.greeting();
            }

            @Override
            public MyLink link(Client client, Startup startup, MyLink.Peer peer) {
                MyLink link = source.link(client, startup, peer);
                MyTranslation inFront = new MyTranslation(translator, link, peer, new MyFramer());
                return link.translateWith(inFront::inAsManyPackets) ? link : inFront;
            }
        };
    }

    @Override
    protected boolean step() {
        if (handedOver) {
            out().writeBytes(input.bytes());
        }
        if (!input.hasFirst()) {
            return false;
        }
        int command = input.sequence() == 0 && !wrapsAround ? input.first() : -1;
        if (command != MyProtocol.COM_QUERY && command != MyProtocol.COM_STMT_PREPARE) {
            handedOver = command == MyProtocol.COM_CHANGE_USER;
            wrapsAround = input.sequence() == LAST_SEQUENCE && input.length() > 0;
            input.beginPieces(input.size());
            return true;
        }
        if (!input.hasPayload()) {
            requireHoldable(input.bytes().readableBytes());
            return false;
        }
        ByteBuf payload = input.payload();
        MyWriter.command(
                out(),
                command,
                inAsManyPackets(payload.toString(payload.readerIndex() + 1, payload.readableBytes() - 1, ISO_8859_1)));
        input.skipPayload();
        return true;
    }

    /** The answer's sequence numbers follow from the number of packets, so that must stay the same. */
    private String inAsManyPackets(String written) {
        String sql = translate(written);
        int shortest = (written.length() + 1) / LONGEST_PACKET * LONGEST_PACKET - 1;
        if (sql.length() - shortest >= LONGEST_PACKET) {
            sql = refusal("its translation takes the statement past a multiple of 16 MB");
        }
        return sql + " ".repeat(Math.max(0, shortest - sql.length()));
    }
}
