package sqlrelay.daemons.route.mysql;

import static sqlrelay.daemons.mywire.MyProtocol.HEADER;
import static sqlrelay.daemons.mywire.MyProtocol.LONGEST_PACKET;
import static sqlrelay.daemons.mywire.MyProtocol.SERVER_MORE_RESULTS_EXISTS;
import static sqlrelay.daemons.mywire.MyProtocol.SERVER_STATUS_CURSOR_EXISTS;
import static sqlrelay.daemons.mywire.MyProtocol.SERVER_STATUS_IN_TRANS;

import io.netty.buffer.ByteBuf;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.backend.mysql.neutral.MyNeutralSession;
import sqlrelay.daemons.mywire.InsertId;
import sqlrelay.daemons.mywire.MyErrors;
import sqlrelay.daemons.mywire.MyFramer;
import sqlrelay.daemons.mywire.MyLink;
import sqlrelay.daemons.mywire.MyOk;
import sqlrelay.daemons.mywire.MyProtocol;
import sqlrelay.daemons.mywire.MyReader;
import sqlrelay.daemons.mywire.MyWriter;
import sqlrelay.daemons.net.Transport;
import sqlrelay.daemons.route.Destination;
import sqlrelay.daemons.route.LinkLeg;
import sqlrelay.daemons.route.Outcome;
import sqlrelay.daemons.route.Tap;
import sqlrelay.daemons.route.mysql.Replies.Part;
import sqlrelay.daemons.session.Client;
import sqlrelay.daemons.session.Session;
import sqlrelay.daemons.session.TransactionStatus;

/** A MySQL or MariaDB member. It tells the parts of each answer apart, and so finds its end. */
final class MyLeg extends LinkLeg<Replies> {
    /** Of the errors, only this says that the transaction has been rolled back. */
    private static final int DEADLOCK = 1213;

    /** The member's id for each of the client's statements that it has. */
    final Map<Prepared, Integer> prepared = new HashMap<>();

    private final RoutedMyLink owner;
    private MyFramer input = new MyFramer();

    private @Nullable MyLink link;
    private int loginStatus;
    private int nextSequence;

    /** Null before an answer's first payload. */
    private @Nullable Part expected;

    private int definitionListsLeft;

    MyLeg(RoutedMyLink owner, Destination destination) {
        super(owner, destination);
        this.owner = owner;
    }

    int loginStatus() {
        return loginStatus;
    }

    /** The number of the packet that is to follow the last one read. */
    int nextSequence() {
        return nextSequence;
    }

    void endFile(int sequence) {
        write(Transport.ALLOCATOR.ioBuffer(HEADER).writeIntLE(sequence << 24));
    }

    void breakOff(RelayError reason) {
        onLost(reason);
    }

    void closeStatement(int id) {
        ByteBuf out = Transport.ALLOCATOR.ioBuffer();
        MyWriter.command(out, MyProtocol.COM_STMT_CLOSE, id);
        write(out);
    }

    @Override
    protected Connection openLink(Client member) {
        input = new MyFramer();
        expected = null;
        Peer peer = new Peer();
        link = destination().mysql().link(member, owner.memberStartup, peer);
        peer.attach(link);
        return peer;
    }

    @Override
    protected @Nullable InsertId insertId() {
        return link == null ? null : link.insertId();
    }

    @Override
    protected Session openSession() {
        return new MyNeutralSession(new TapSource(), conversation.client());
    }

    @Override
    protected CompletableFuture<Outcome> transmit(String sql) {
        if (link != null && conversation.turn() instanceof MyTurn turn) {
            turn.beforeOwnSql(this, link);
        }
        ByteBuf out = Transport.ALLOCATOR.ioBuffer(sql.length() + 8);
        MyWriter.command(out, MyProtocol.COM_QUERY, sql);
        Collected answer = new Collected(this, MyProtocol.COM_QUERY, true);
        ask(out, answer);
        return answer.future();
    }

    @Override
    protected CompletableFuture<Outcome> sendAside(String sql) {
        Runnable restore = link == null ? () -> {} : link.setDiagnosticsAside();
        return send(sql).whenComplete((outcome, failure) -> restore.run());
    }

    /** A rollback warns of what it could not undo. */
    @Override
    protected CompletableFuture<Outcome> sendForClient(String sql) {
        return send(sql).thenApply(outcome -> {
            if (outcome.ending() instanceof MyOk ok && ok.warnings() > 0) {
                owner.lastAnswer.onWarnings(new LastAnswer.Warnings(this, ok.warnings()));
            }
            return outcome;
        });
    }

    @Override
    protected boolean readNext() {
        if (!input.hasPayload()) {
            return false;
        }
        Replies head = head();
        int first = input.first();
        ByteBuf payload = input.payload();
        nextSequence = input.skipPayload();
        if (head == null) {
            return true;
        }
        Part part = partOf(expected == null ? Part.firstOf(head.command()) : expected, first, payload.readableBytes());
        expected = after(part, head.command(), payload);
        boolean isLast = expected == null;
        head.onPayload(part, payload, isLast);
        if (isLast && head() == head) {
            endExchange();
        }
        return true;
    }

    @Override
    protected void onDisconnected() {
        prepared.clear();
    }

    private static Part partOf(Part awaited, int first, int length) {
        boolean isEof = MyOk.isEof(first, length);
        if (first == MyProtocol.ERR) {
            return Part.ERROR;
        }
        return switch (awaited) {
            case RESULT ->
                first == MyProtocol.OK || isEof
                        ? Part.OK
                        : first == MyProtocol.LOCAL_INFILE ? Part.FILE_REQUEST : awaited;
            case DEFINITION -> isEof ? Part.DEFINITIONS_END : awaited;
            case ROW -> isEof ? Part.ROWS_END : awaited;
            default -> awaited;
        };
    }

    /** What comes next, or null if the answer is over. */
    private @Nullable Part after(Part part, int command, ByteBuf payload) {
        return switch (part) {
            case ROW, DEFINITION -> part;
            case RESULT -> Part.DEFINITION;
            case FILE_REQUEST -> Part.RESULT;
            case TEXT -> null;
            case ERROR -> {
                status = new MyReader(payload).skip(1).int2() == DEADLOCK ? TransactionStatus.IDLE : status;
                yield null;
            }
            case PREPARED -> {
                MyReader counts = new MyReader(payload).skip(1 + Integer.BYTES);
                definitionListsLeft = Integer.signum(counts.int2()) + Integer.signum(counts.int2());
                yield definitionListsLeft > 0 ? Part.DEFINITION : null;
            }
            case DEFINITIONS_END -> {
                if (command == MyProtocol.COM_STMT_PREPARE) {
                    yield --definitionListsLeft > 0 ? Part.DEFINITION : null;
                }
                yield MyOk.read(new MyReader(payload)).has(SERVER_STATUS_CURSOR_EXISTS) ? null : Part.ROW;
            }
            case OK, ROWS_END -> {
                MyOk ending = MyOk.read(new MyReader(payload));
                status = ending.has(SERVER_STATUS_IN_TRANS) ? TransactionStatus.OPEN : TransactionStatus.IDLE;
                yield ending.has(SERVER_MORE_RESULTS_EXISTS) ? Part.RESULT : null;
            }
        };
    }

    private final class Peer extends Connection implements MyLink.Peer {
        Peer() {
            super(input);
        }

        @Override
        public void onStarted(int flags) {
            if (isCurrent()) {
                loginStatus = flags;
                inside(MyLeg.this::onConnected);
            }
        }

        @Override
        public void onChangeUser(ByteBuf unread) {
            unread.release();
            onClosed();
        }

        @Override
        public @Nullable RelayError kill(long connectionId, boolean queryOnly) {
            return owner.peer.kill(connectionId, queryOnly);
        }
    }

    private final class TapSource implements MyLink.Source {
        @Override
        public MyLink.@Nullable Greeting greeting() {
            return destination().mysql().greeting();
        }

        @Override
        public MyLink link(Client client, MyLink.Startup startup, MyLink.Peer peer) {
            MyTap opened = new MyTap(peer);
            attach(opened, () -> peer.onStarted(owner.status()));
            return opened;
        }
    }

    private final class MyTap extends Tap implements MyLink, Replies {
        private int command;

        MyTap(MyLink.Peer peer) {
            super(MyLeg.this, peer);
        }

        @Override
        public int command() {
            return command;
        }

        /** Only the last of its commands has an answer. */
        @Override
        protected void ask(ByteBuf request) {
            boolean startsPayload = true;
            for (int at = request.readerIndex(); at < request.writerIndex(); ) {
                int length = request.getUnsignedMediumLE(at);
                command = startsPayload ? request.getUnsignedByte(at + HEADER) : command;
                startsPayload = length < LONGEST_PACKET;
                at += HEADER + length;
            }
            MyLeg.this.ask(request, this);
        }

        @Override
        protected void writeRefusal(RelayError reason) {
            MyErrors.write(output.out(), 1, reason);
        }

        @Override
        public void onPayload(Part part, ByteBuf payload, boolean isLast) {
            int begun = MyWriter.begin(output.out());
            MyWriter.end(output.out().writeBytes(payload), begun, nextSequence - 1);
        }
    }
}
