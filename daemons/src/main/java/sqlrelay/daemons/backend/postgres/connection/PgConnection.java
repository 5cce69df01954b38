package sqlrelay.daemons.backend.postgres.connection;

import com.github.benmanes.caffeine.cache.Interner;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.EventLoop;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.pgwire.PgErrors;
import sqlrelay.daemons.pgwire.PgFramer;
import sqlrelay.daemons.pgwire.PgProtocol;
import sqlrelay.daemons.pgwire.PgReader;
import sqlrelay.daemons.pgwire.PgWriter;
import sqlrelay.daemons.sharing.Mode;
import sqlrelay.daemons.sharing.NativeConnection;
import sqlrelay.daemons.sharing.QueryResult;
import sqlrelay.daemons.sharing.RowStream;

/** A logged-in connection to PostgreSQL, and what the relay knows of its state. */
public final class PgConnection extends NativeConnection {

    private static final Interner<Map<String, String>> REPORTS = Interner.newWeakInterner();

    private final BackendKey key;
    private final PgFramer input = new PgFramer();
    private final ReplyQueue replies = new ReplyQueue();
    private final ServerStatements statements = new ServerStatements();
    private final ServerSequences sequences = new ServerSequences();
    private final Set<String> settable = new HashSet<>();
    private Map<String, String> reported;

    PgConnection(Channel channel, BackendKey key, Map<String, String> reported) {
        super(channel);
        this.key = key;
        this.reported = REPORTS.intern(Map.copyOf(reported));
    }

    public ReplyQueue replies() {
        return replies;
    }

    @Override
    public ServerStatements statements() {
        return statements;
    }

    /** The settings that its login is known to be allowed to make. */
    public Set<String> settable() {
        return settable;
    }

    public ServerSequences sequences() {
        return sequences;
    }

    /** The latest ParameterStatus values. Equal maps are one object, so that no change is quick to see. */
    public Map<String, String> reported() {
        return reported;
    }

    /** Notes that a message of this type is written next, and returns where to write it. */
    public ByteBuf send(byte type, Reply reply) {
        replies.expect(type, reply);
        if (type == PgProtocol.QUERY) {
            statements.setUnnamed(null);
        }
        return out();
    }

    public void query(String sql, Reply reply) {
        PgWriter.text(send(PgProtocol.QUERY, reply), PgProtocol.QUERY, sql);
    }

    public void sync(Reply reply) {
        PgWriter.empty(send(PgProtocol.SYNC, reply), PgProtocol.SYNC);
    }

    @Override
    public void closeRetiredStatements() {
        for (String name : statements.takeToClose()) {
            PgWriter.close(send(PgProtocol.CLOSE, Reply.IGNORED), PgProtocol.STATEMENT, name);
        }
    }

    @Override
    public boolean isMidRow() {
        return input.isInPieces();
    }

    @Override
    public long processId() {
        return key.processId();
    }

    @Override
    public boolean isExpectingAnswers() {
        return !replies.isEmpty();
    }

    @Override
    public boolean isInTransaction() {
        return replies.status() != PgProtocol.IDLE;
    }

    @Override
    public void ask(String sql, Consumer<QueryResult> done) {
        query(sql, new Answer(done::accept));
    }

    @Override
    public void stream(String sql, RowStream rows, Consumer<QueryResult> done) {
        query(sql, new StreamedAnswer(this, rows, new Answer(done::accept)));
    }

    @Override
    public void reset(Consumer<@Nullable RelayError> done) {
        ask("DISCARD ALL", answer -> done.accept(answer.error()));
        setMode(Mode.DEFAULT);
        statements.forgetAll();
        sequences.values().clear();
    }

    @Override
    protected void writeSwitch(@Nullable Mode current, Mode wanted, Consumer<@Nullable RelayError> done) {
        ask(SettingsSql.switchTo(wanted), answer -> done.accept(answer.error()));
    }

    @Override
    protected void read(ByteBuf bytes) {
        input.add(bytes);
        readMessages();
        input.trim();
    }

    @Override
    protected void releaseInput() {
        input.release();
    }

    @Override
    protected void writeGoodbye() {
        PgWriter.empty(out(), PgProtocol.TERMINATE);
    }

    @Override
    protected CompletableFuture<Void> requestCancel(EventLoop loop) {
        return key.cancel(loop);
    }

    private void readMessages() {
        ByteBuf bytes = input.bytes();
        while (bytes.isReadable() && !hasHadFatal()) {
            Reply head = replies.head();
            if (input.isInPieces()) {
                ByteBuf piece = input.nextPiece();
                if (head != null) {
                    head.onRows(piece);
                }
            } else if (!input.hasHeader()) {
                return;
            } else if (head != null && isRow(input.type()) && head.streamsRows()) {
                input.beginPieces(rowRunLength(bytes));
            } else if (input.hasMessage()) {
                onMessage(input.type(), bytes);
                input.skip();
            } else {
                return;
            }
        }
    }

    /** The length of the unbroken run of rows that starts here; its last row may not have arrived in full. */
    private int rowRunLength(ByteBuf bytes) {
        int start = bytes.readerIndex();
        long next = (long) start + input.size();
        int lastHeader = bytes.writerIndex() - PgProtocol.HEADER;
        while (next <= lastHeader && isRow(bytes.getByte((int) next))) {
            next += 1 + bytes.getUnsignedInt((int) next + 1);
        }
        return Math.toIntExact(next - start);
    }

    private static boolean isRow(byte type) {
        return type == PgProtocol.DATA_ROW || type == PgProtocol.COPY_DATA;
    }

    private void onMessage(byte type, ByteBuf message) {
        if (type == PgProtocol.PARAMETER_STATUS) {
            PgReader reader = new PgReader(message);
            Map<String, String> changed = new HashMap<>(reported);
            changed.put(reader.string(), reader.string());
            reported = REPORTS.intern(Map.copyOf(changed));
        } else if (type == PgProtocol.ERROR && (replies.isEmpty() || PgErrors.isFatal(message))) {
            onFatal(PgErrors.read(message));
        } else if (type == PgProtocol.NOTIFICATION || (type == PgProtocol.NOTICE && replies.isEmpty())) {
            passUnasked(message);
        } else {
            replies.dispatch(type, message);
        }
    }
}
