package sqlrelay.daemons.backend.mysql.connection;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.backend.mysql.connection.Reply.Shape;
import sqlrelay.daemons.mywire.MyColumn;
import sqlrelay.daemons.mywire.MyErrors;
import sqlrelay.daemons.mywire.MyOk;
import sqlrelay.daemons.mywire.MyProtocol;
import sqlrelay.daemons.mywire.MyWriter;

class ReplyQueueTest {
    private static final List<Shape> SHAPES = List.of(Shape.values());

    @Property(tries = 300, seed = "1")
    void answersAreTheSameWhereverTheStreamIsCut(@ForAll long seed) {
        Random random = new Random(seed);
        ReplyQueue queue = new ReplyQueue(error -> {
            throw error;
        });
        ByteBuf stream = Unpooled.buffer();
        List<Integer> written = new ArrayList<>();
        List<Integer> read = new ArrayList<>();
        for (int count = 0; count < 5; count++) {
            written.add(writeAnswer(stream, random));
            queue.expect(
                    Shape.RESULTS, new Answer(answer -> read.add(answer.rows().size())));
        }
        feed(queue, stream, random);
        assertThat(read).isEqualTo(written);
        assertThat(queue.isEmpty()).isTrue();
    }

    @Property(tries = 3000, seed = "2")
    void damagedStreamIsAtWorstAProtocolViolation(@ForAll long seed) {
        Random random = new Random(seed);
        ReplyQueue queue = new ReplyQueue(error -> {});
        ByteBuf stream = Unpooled.buffer();
        for (int count = 0; count < 3; count++) {
            writeAnswer(stream, random);
            Shape shape = SHAPES.get(random.nextInt(SHAPES.size()));
            Reply reply = new Answer(answer -> {});
            queue.expect(shape, shape == Shape.PREPARED ? new ServerStatement(reply) : reply);
        }
        for (int count = random.nextInt(4); count > 0; count--) {
            stream.setByte(
                    random.nextInt(stream.writerIndex()),
                    random.nextBoolean() ? 0xfb + random.nextInt(5) : random.nextInt());
        }
        try {
            feed(queue, stream, random);
        } catch (RelayError error) {
            assertThat(error.kind()).isEqualTo(ErrorKind.PROTOCOL_VIOLATION);
        }
    }

    private static void feed(ReplyQueue queue, ByteBuf stream, Random random) {
        try {
            while (stream.isReadable()) {
                queue.read(stream.readSlice(1 + random.nextInt(Math.min(40, stream.readableBytes())))
                        .copy());
            }
        } finally {
            queue.release();
        }
    }

    /** Returns the number of rows in all its results. */
    private static int writeAnswer(ByteBuf out, Random random) {
        int sequence = 1;
        int total = 0;
        for (int left = random.nextInt(3); left >= 0; left--) {
            int status = left > 0 ? MyProtocol.SERVER_MORE_RESULTS_EXISTS : 0;
            if (random.nextInt(3) == 0) {
                sequence = new MyOk(random.nextLong(), 300, status, 1, "info").write(out, sequence);
                continue;
            }
            int begun = MyWriter.begin(out);
            sequence = MyWriter.end(out.writeByte(1), begun, sequence);
            sequence = new MyColumn("", "", "", "c", "", 45, 9, MyProtocol.TYPE_STRING, 0, 0).write(out, sequence);
            sequence = MyWriter.eof(out, sequence, 0, status);
            for (int rows = random.nextInt(5); rows > 0; rows--, total++) {
                begun = MyWriter.begin(out);
                sequence =
                        MyWriter.end(MyWriter.string(out, "\u00fe".repeat(random.nextInt(2) * 254)), begun, sequence);
            }
            if (random.nextInt(5) == 0) {
                MyErrors.write(out, sequence, MyErrors.interrupted());
                break;
            }
            sequence = MyWriter.eof(out, sequence, 0, status);
        }
        return total;
    }
}
