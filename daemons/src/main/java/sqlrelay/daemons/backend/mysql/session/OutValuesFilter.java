package sqlrelay.daemons.backend.mysql.session;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.List;
import sqlrelay.daemons.backend.mysql.connection.Reply.Part;
import sqlrelay.daemons.mywire.MyOk;
import sqlrelay.daemons.mywire.MyProtocol;
import sqlrelay.daemons.mywire.MyReader;

/**
 * Takes a procedure's OUT values from an answer, for a client that did not offer CLIENT_PS_MULTI_RESULTS and would lose its
 * place in the stream. Only the end of a result's columns tells what it is, so they are held until then.
 */
final class OutValuesFilter {
    private static final int SEQUENCE_AT = 3;

    private final Running answer;
    private final List<byte[]> held = new ArrayList<>();
    private boolean isDropping;

    OutValuesFilter(Running answer) {
        this.answer = answer;
    }

    void onBytes(Part part, ByteBuf bytes, int start, int length) {
        if (part == Part.HEAD || part == Part.COLUMN) {
            held.add(ByteBufUtil.getBytes(bytes, start, length));
        } else if (held.isEmpty()) {
            answer.pass(part, bytes, start, length);
        } else if (part == Part.STATUS) {
            onStatus(bytes, start, length);
        }
    }

    private void onStatus(ByteBuf bytes, int start, int length) {
        MyReader payload = new MyReader(bytes, start, length).skip(MyProtocol.HEADER);
        boolean isError = payload.peek() == MyProtocol.ERR;
        if (isDropping) {
            int unused = held.get(0)[SEQUENCE_AT];
            answer.alignSequence(answer.sequenceShift() + unused, bytes.getByte(start + SEQUENCE_AT) + 1);
            if (isError) {
                answer.pass(Part.STATUS, bytes.setByte(start + SEQUENCE_AT, unused), start, length);
            }
        } else if (!isError && MyOk.read(payload).has(MyProtocol.SERVER_PS_OUT_PARAMS)) {
            isDropping = true;
            return;
        } else {
            for (int index = 0; index < held.size(); index++) {
                byte[] packet = held.get(index);
                answer.pass(index == 0 ? Part.HEAD : Part.COLUMN, Unpooled.wrappedBuffer(packet), 0, packet.length);
            }
            answer.pass(Part.STATUS, bytes, start, length);
        }
        held.clear();
        isDropping = false;
    }
}
