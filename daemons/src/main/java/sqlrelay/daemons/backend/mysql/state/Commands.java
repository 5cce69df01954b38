package sqlrelay.daemons.backend.mysql.state;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static sqlrelay.daemons.mywire.MyProtocol.HEADER;
import static sqlrelay.daemons.mywire.MyProtocol.LONGEST_PACKET;

import io.netty.buffer.ByteBuf;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.classify.mysql.MyTextRules;
import sqlrelay.daemons.mywire.MyErrors;
import sqlrelay.daemons.mywire.MyFramer;
import sqlrelay.daemons.mywire.MyLink;
import sqlrelay.daemons.mywire.MyProtocol;
import sqlrelay.daemons.mywire.MyReader;
import sqlrelay.daemons.mywire.MyWriter;
import sqlrelay.daemons.session.Link;

/** A client's input. Its next command stays here, and can be looked at again and again, until it is consumed. */
public final class Commands {
    /** A command is held whole, so none may take more than a part of the heap. */
    private static final int LONGEST =
            (int) Math.min(1 << 30, Runtime.getRuntime().maxMemory() / 8);

    /** The client's socket is not read while this much of its input is waiting for its turn. */
    private static final int MOST_WAITING = 128 << 10;

    private final MyFramer framer = new MyFramer();
    private @Nullable String text;
    private @Nullable UnaryOperator<String> translation;
    private MyLink.@Nullable Screen screen;
    private boolean screened;

    public MyFramer framer() {
        return framer;
    }

    public void translateWith(UnaryOperator<String> rewriting) {
        translation = rewriting;
    }

    public void screenWith(MyLink.Screen firewall) {
        screen = firewall;
    }

    /** Why the screen refuses the next command, or null. It is asked once, with the statement if that is executed. */
    public @Nullable RelayError screen(MyTextRules rules, @Nullable ClientStatement executed) {
        if (screen == null || screened) {
            return null;
        }
        screened = true;
        MyTextRules read = executed == null ? rules : executed.rules();
        String subject =
                executed != null ? executed.key().sql() : isSql() || code() == MyProtocol.COM_INIT_DB ? text() : "";
        return screen.check(
                executed != null ? MyProtocol.COM_STMT_EXECUTE : code(),
                subject,
                new Link.Reading(read.lexical(), read.characterSet()));
    }

    /** The next command's translation may have taken the wrong stretches for literals. */
    void onRulesChanged() {
        screened = false;
        text = null;
    }

    private boolean isSql() {
        return code() == MyProtocol.COM_QUERY || code() == MyProtocol.COM_STMT_PREPARE;
    }

    /** Whether the next command is all here. It throws if the command is not acceptable. */
    public boolean isReady(int longestSql) {
        if (!framer.hasFirst()) {
            return false;
        }
        if (framer.sequence() != 0) {
            throw MyErrors.of(1156, "08S01", "Got packets out of order");
        }
        int whole = framer.wholeSize();
        int known = whole >= 0 ? whole : Math.max(framer.size(), framer.bytes().readableBytes());
        int argument = known - 1 - HEADER * (1 + known / (HEADER + LONGEST_PACKET));
        int limit = isSql() ? longestSql : LONGEST;
        if (argument > limit) {
            throw new RelayError(
                            ErrorKind.LIMIT_EXCEEDED,
                            "the request is longer than the limit of %d bytes".formatted(limit),
                            "The limit is an eighth of the relay's heap, and for SQL also maxquerysize.",
                            "Send large values as long data or with LOAD DATA LOCAL, or raise the limit.")
                    .withCodes("08S01", 1153);
        }
        return whole >= 0;
    }

    /** Whether the next command is all here, in one packet, and neither {@link #isReady} nor a screen can refuse it. */
    public boolean isPlainlyReady(int longestSql) {
        return screen == null
                && framer.hasMessage()
                && framer.sequence() == 0
                && framer.length() < Math.min(longestSql, MOST_WAITING);
    }

    public boolean wantsMore() {
        int here = framer.bytes().readableBytes();
        return here < MOST_WAITING || (!framer.isInPieces() && !framer.hasPayload() && here < LONGEST + MOST_WAITING);
    }

    public int code() {
        return framer.first();
    }

    /** Whether the next command runs a prepared statement, once or in bulk. */
    public boolean isExecute() {
        return code() == MyProtocol.COM_STMT_EXECUTE || code() == MyProtocol.COM_STMT_BULK_EXECUTE;
    }

    /** A view that starts with the command's code, at index 0. */
    public ByteBuf payload() {
        return framer.payload();
    }

    /** All that follows the code, as raw text; SQL as it is translated. */
    public String text() {
        if (text == null) {
            ByteBuf payload = payload();
            text = payload.toString(1, payload.readableBytes() - 1, ISO_8859_1);
            if (translation != null && isSql()) {
                text = translation.apply(text);
            }
        }
        return text;
    }

    /** The four bytes after the code. It throws if they are missing. */
    public int id() {
        return new MyReader(framer.bytes(), framer.bytes().readerIndex() + HEADER, framer.length())
                .skip(1)
                .int4();
    }

    /** Writes the command unchanged, but for its translation. */
    public void copyTo(ByteBuf out) {
        if (translation != null && isSql()) {
            MyWriter.command(out, code(), text());
            return;
        }
        out.writeBytes(framer.bytes(), framer.bytes().readerIndex(), framer.wholeSize());
    }

    /** The sequence number with which the answer starts. */
    public int answerSequence() {
        return (1 + framer.wholeSize() / (HEADER + LONGEST_PACKET)) & 0xff;
    }

    /** Returns {@link #answerSequence}. */
    public int consume() {
        screened = false;
        text = null;
        return framer.skipPayload();
    }
}
