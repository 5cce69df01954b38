package sqlrelay.daemons.route.postgres;

import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.daemons.backend.postgres.neutral.PgNeutralSession;
import sqlrelay.daemons.backend.postgres.session.Logins;
import sqlrelay.daemons.net.Transport;
import sqlrelay.daemons.pgwire.PgErrors;
import sqlrelay.daemons.pgwire.PgFramer;
import sqlrelay.daemons.pgwire.PgLink;
import sqlrelay.daemons.pgwire.PgProtocol;
import sqlrelay.daemons.pgwire.PgReader;
import sqlrelay.daemons.pgwire.PgWriter;
import sqlrelay.daemons.route.Destination;
import sqlrelay.daemons.route.LinkLeg;
import sqlrelay.daemons.route.ObjectIds;
import sqlrelay.daemons.route.Outcome;
import sqlrelay.daemons.route.Tap;
import sqlrelay.daemons.session.Client;
import sqlrelay.daemons.session.Session;
import sqlrelay.daemons.session.TransactionStatus;

/** A PostgreSQL member. Every request to it ends with a Sync or is a Query, and so draws one ReadyForQuery. */
final class PgLeg extends LinkLeg<Replies> {
    /** What the server puts before a CopyFail's reason. */
    static final String COPY_FAILED = "COPY from stdin failed: ";

    private static final int STREAM_FROM = 64 << 10;

    /** The client's named statements that this member has, by name. */
    final Map<String, Prepared> prepared = new HashMap<>();

    private final RoutedPgLink owner;
    private PgFramer input = new PgFramer();
    private Map<String, String> greeting = Map.of();

    private @Nullable KeptQueries kept;

    PgLeg(RoutedPgLink owner, Destination destination) {
        super(owner, destination);
        this.owner = owner;
    }

    static byte code(TransactionStatus status) {
        return switch (status) {
            case IDLE -> PgProtocol.IDLE;
            case OPEN -> PgProtocol.IN_TRANSACTION;
            case FAILED -> PgProtocol.IN_FAILED_TRANSACTION;
        };
    }

    /** The parameters that it reported at login, and since. */
    Map<String, String> greeting() {
        return greeting;
    }

    ObjectIds objectIds() {
        return conversation.policy().objectIds(this);
    }

    /** The types of these of a statement's parameters, or of all for null, by this member's ids. */
    List<Integer> typesOf(Prepared statement, @Nullable List<Integer> parameters) {
        ObjectIds ids = objectIds();
        int count = parameters == null ? statement.types.size() : parameters.size();
        List<Integer> types = new ArrayList<>(count);
        for (int index = 0; index < count; index++) {
            types.add(ids.toMember(statement.typeOf(parameters == null ? index : parameters.get(index))));
        }
        return types;
    }

    /** Gives the tables and types in the RowDescription at this index the client's ids, in place. */
    void renumber(ByteBuf bytes, int message) {
        ObjectIds ids = objectIds();
        int at = message + PgProtocol.HEADER + Short.BYTES;
        for (int left = ids.equals(ObjectIds.SAME) ? 0 : bytes.getShort(at - Short.BYTES); left > 0; left--) {
            int table = bytes.indexOf(at, bytes.writerIndex(), (byte) 0) + 1;
            int type = table + Integer.BYTES + Short.BYTES;
            bytes.setInt(table, ids.toClient(bytes.getInt(table)));
            bytes.setInt(type, ids.toClient(bytes.getInt(type)));
            at = type + 2 * (Integer.BYTES + Short.BYTES);
        }
    }

    /** Closes a statement or portal there, without waiting. */
    void release(byte kind, String name) {
        ByteBuf out = Transport.ALLOCATOR.ioBuffer();
        PgWriter.close(out, kind, name);
        PgWriter.empty(out, PgProtocol.SYNC);
        ask(out, new Collected(this));
    }

    void failCopy(String why) {
        ByteBuf out = Transport.ALLOCATOR.ioBuffer();
        PgWriter.text(out, PgProtocol.COPY_FAIL, Utf8View.of(why.replace('\0', ' ')));
        write(out);
    }

    @Override
    protected Connection openLink(Client member) {
        input = new PgFramer();
        Peer peer = new Peer();
        peer.attach(destination().postgres().link(member, owner.processId, owner.startup, peer));
        return peer;
    }

    @Override
    protected Session openSession() {
        return new PgNeutralSession(
                this::openTap, conversation.client(), destination().config().keys());
    }

    @Override
    protected CompletableFuture<Outcome> transmit(String sql) {
        return transmit(sql, new Collected(this));
    }

    /** Deferred triggers raise their notices at the commit. */
    @Override
    protected CompletableFuture<Outcome> sendForClient(String sql) {
        Collected answer = new Collected(this) {
            @Override
            public void onMessage(byte type, ByteBuf message) {
                // A member that had left its transaction already would only say so.
                if (type == PgProtocol.NOTICE && status != TransactionStatus.IDLE) {
                    owner.onNotice(PgLeg.this, message);
                }
                super.onMessage(type, message);
            }
        };
        return send(sql, text -> transmit(text, answer));
    }

    @Override
    protected CompletableFuture<Outcome> transmitKept(String sql, List<String> values) {
        if (kept == null) {
            kept = new KeptQueries(this);
        }
        return kept.run(sql, values);
    }

    /** The line break ends a comment. */
    @Override
    protected CompletableFuture<Void> join(List<String> statements) {
        return sendInTurn(List.of(String.join("\n; ", statements)));
    }

    @Override
    protected Set<String> loginSettings() {
        return Logins.settingsOf(owner.startup, false).settings().keySet();
    }

    @Override
    protected boolean wantsUnasked() {
        return owner.takesNotifications();
    }

    @Override
    protected boolean takeWhole(ByteBuf bytes) {
        Replies head = head();
        if (head == null || !bytes.isReadable()) {
            return false;
        }
        byte ready = bytes.getByte(bytes.writerIndex() - 1);
        if (!head.takeWhole(bytes)) {
            return false;
        }
        status = statusOf(ready);
        return true;
    }

    @Override
    protected boolean readNext() {
        Replies head = head();
        if (input.isInPieces()) {
            input.movePiece(head == null ? null : head.streamsTo());
            return !input.isInPieces();
        }
        if (!input.hasMessage()) {
            boolean streams = input.hasHeader()
                    && input.size() > STREAM_FROM
                    && input.type() == PgProtocol.DATA_ROW
                    && head != null
                    && head.streamsTo() != null;
            if (streams) {
                input.beginPieces(input.size());
            }
            return streams;
        }
        PgFramer source = input;
        byte type = source.type();
        ByteBuf message = source.bytes();
        if (type == PgProtocol.NOTIFICATION) {
            owner.onNotification(message);
        } else if (type == PgProtocol.PARAMETER_STATUS) {
            onParameter(new PgReader(message));
        } else if (type == PgProtocol.ERROR && PgErrors.isFatal(message)) {
            onLost(PgErrors.read(message));
        } else if (head != null) {
            if (type == PgProtocol.READY) {
                status = statusOf(message.getByte(message.readerIndex() + PgProtocol.HEADER));
            }
            head.onMessage(type, message);
        }
        source.skip();
        if (type == PgProtocol.READY) {
            endExchange();
        }
        return true;
    }

    @Override
    protected void onDisconnected() {
        prepared.clear();
        if (input.isInPieces()) {
            owner.hangUp(); // An error here would be read as part of the row.
        }
    }

    private CompletableFuture<Outcome> transmit(String sql, Collected answer) {
        ByteBuf out = Transport.ALLOCATOR.ioBuffer(sql.length() + 8);
        PgWriter.text(out, PgProtocol.QUERY, sql);
        CompletableFuture<Outcome> outcome = answer.future();
        ask(out, answer);
        return outcome;
    }

    private static TransactionStatus statusOf(byte code) {
        return code == PgProtocol.IDLE
                ? TransactionStatus.IDLE
                : code == PgProtocol.IN_TRANSACTION ? TransactionStatus.OPEN : TransactionStatus.FAILED;
    }

    private void onParameter(PgReader reader) {
        String name = reader.string();
        String value = reader.string();
        greeting = new HashMap<>(greeting);
        greeting.put(name, value);
        if (speaksForClient()) {
            owner.onParameter(name, value);
        }
    }

    /** While its own link is busy with a long result, a session opens a second to look up names. */
    private PgLink openTap(Client client, int processId, Map<String, String> startup, PgLink.Peer peer) {
        boolean isSecond = isTapped();
        PgLeg leg = isSecond ? (PgLeg) another() : this;
        PgTap opened = new PgTap(leg, peer, isSecond);
        leg.attach(opened, () -> peer.onStarted(Map.of()));
        return opened;
    }

    private final class Peer extends Connection implements PgLink.Peer {
        Peer() {
            super(input);
        }

        @Override
        public void onStarted(Map<String, String> parameterStatus) {
            if (isCurrent()) {
                greeting = parameterStatus;
                inside(PgLeg.this::onConnected);
            }
        }
    }

    private static final class PgTap extends Tap implements PgLink, Replies {
        private final PgLeg leg;
        private final boolean ownsLeg;

        PgTap(PgLeg leg, PgLink.Peer peer, boolean ownsLeg) {
            super(leg, peer);
            this.leg = leg;
            this.ownsLeg = ownsLeg;
        }

        @Override
        protected void ask(ByteBuf request) {
            leg.ask(request, this);
        }

        @Override
        protected void writeRefusal(RelayError reason) {
            PgErrors.write(output.out(), PgErrors.ERROR, reason);
            PgWriter.ready(output.out(), code(leg.transactionStatus()));
        }

        @Override
        public void onMessage(byte type, ByteBuf message) {
            PgWriter.copy(output.out(), message);
        }

        @Override
        public void close() {
            super.close();
            if (ownsLeg) {
                leg.close();
            }
        }
    }
}
