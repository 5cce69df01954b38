package sqlrelay.daemons.firewall;

import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.net.Transport;
import sqlrelay.daemons.pgwire.ForwardingPeer;
import sqlrelay.daemons.pgwire.PgErrors;
import sqlrelay.daemons.pgwire.PgFramer;
import sqlrelay.daemons.pgwire.PgLink;
import sqlrelay.daemons.pgwire.PgProtocol;
import sqlrelay.daemons.translate.InterceptingLink;

/** Watches a link's output: it counts the requests that are answered, and gives the firewall's errors their words. */
final class PgAnswers extends ForwardingPeer {
    private static final Pattern STAND_IN = Pattern.compile("sqlrelay: refusal (\\d{1,6})'");
    private static final int LONGEST_ERROR = 4096;

    private final Guard guard;
    private final PgFramer output = new PgFramer();

    /** Each once. There are as many as the rules have messages. */
    private final List<RelayError> refusals = new ArrayList<>(0);

    private long unanswered;
    private boolean hasBound;

    PgAnswers(Guard guard, PgLink.Peer peer) {
        super(peer);
        this.guard = guard;
    }

    /** A text that the server rejects, and whose error stands for this one. */
    String standIn(RelayError refusal) {
        int index = 0;
        while (index < refusals.size() && !refusals.get(index).fullText().equals(refusal.fullText())) {
            index++;
        }
        if (index == refusals.size()) {
            refusals.add(refusal);
        }
        return InterceptingLink.refusal("refusal " + index);
    }

    void onBound() {
        hasBound = true;
    }

    void onRequestEnded() {
        hasBound = false;
        unanswered++;
    }

    /** Whether the server has answered all that it may have run. */
    boolean isSettled() {
        return unanswered <= 0 && !hasBound;
    }

    void release() {
        output.release();
    }

    @Override
    public void send(ByteBuf bytes) {
        if (!output.isInPieces() && !output.bytes().isReadable() && passesWhole(bytes)) {
            super.send(bytes);
            return;
        }
        output.add(bytes);
        ByteBuf out = Transport.ALLOCATOR.ioBuffer(output.bytes().readableBytes());
        do {
            output.movePiece(out);
        } while (output.hasHeader() && step(out));
        output.trim();
        super.send(out);
    }

    /** The usual answer is whole messages without an error, and needs no copy. */
    private boolean passesWhole(ByteBuf bytes) {
        int readies = 0;
        long at = bytes.readerIndex();
        while (at + PgProtocol.HEADER <= bytes.writerIndex()) {
            byte type = bytes.getByte((int) at);
            if (type == PgProtocol.ERROR) {
                return false;
            }
            readies += type == PgProtocol.READY ? 1 : 0;
            at += 1 + bytes.getUnsignedInt((int) at + 1);
        }
        unanswered -= at == bytes.writerIndex() ? readies : 0;
        return at == bytes.writerIndex();
    }

    private boolean step(ByteBuf out) {
        if (output.type() == PgProtocol.ERROR && output.size() <= LONGEST_ERROR) {
            if (!output.hasMessage()) {
                return false;
            }
            RelayError real = realError(PgErrors.fields(output.bytes()));
            if (real != null) {
                PgErrors.write(out, PgErrors.ERROR, real);
                output.skip();
                return true;
            }
        }
        unanswered -= output.type() == PgProtocol.READY ? 1 : 0;
        output.beginPieces(output.size());
        return true;
    }

    private @Nullable RelayError realError(Map<Character, String> fields) {
        if (ErrorKind.CANCELLED.sqlState().equals(fields.get('C'))) {
            return guard.takeOverdue();
        }
        Matcher standIn = STAND_IN.matcher(fields.getOrDefault('M', ""));
        int index = standIn.find() ? Integer.parseInt(standIn.group(1)) : refusals.size();
        return index < refusals.size() ? refusals.get(index) : null;
    }
}
