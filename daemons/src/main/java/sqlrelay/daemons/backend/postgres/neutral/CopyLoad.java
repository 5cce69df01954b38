package sqlrelay.daemons.backend.postgres.neutral;

import io.netty.buffer.ByteBuf;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.Column;
import sqlrelay.core.RelayError;
import sqlrelay.core.ValueType;
import sqlrelay.daemons.net.Transport;
import sqlrelay.daemons.pgwire.Bytea;
import sqlrelay.daemons.pgwire.PgErrors;
import sqlrelay.daemons.pgwire.PgProtocol;
import sqlrelay.daemons.pgwire.PgWriter;
import sqlrelay.daemons.session.BulkLoad;
import sqlrelay.daemons.session.Row;

/** A bulk load by COPY FROM STDIN, in its text format. */
final class CopyLoad implements BulkLoad, Exchange {
    private static final Pattern BAD_LINE = Pattern.compile("(?m)^COPY .*?, line (\\d{1,9})\\b");
    private static final int PIECE = 4096;
    private static final String SPECIAL = "\\\t\n\r";
    private static final String ESCAPES = "\\tnr";

    private final Conversation conversation;
    private final List<Column> columns;
    private final CompletableFuture<BulkLoad> started = new CompletableFuture<>();
    private final CompletableFuture<Long> ended = new CompletableFuture<>();

    /** A row is put together here, since each write to a buffer costs more than a short value's bytes. */
    private final byte[] line = new byte[2 * PIECE];

    private long rowCount;
    private int badLine;
    private boolean failed;

    private CopyLoad(Conversation conversation, List<Column> columns) {
        this.conversation = conversation;
        this.columns = columns;
    }

    /** {@code target} is the table with its column list, and {@code columns} describes those. */
    static CompletableFuture<BulkLoad> start(Conversation conversation, String target, List<Column> columns) {
        CopyLoad load = new CopyLoad(conversation, columns);
        conversation.start(Requests.query("COPY " + target + " FROM STDIN"), load);
        return load.started;
    }

    @Override
    public CompletableFuture<Void> add(List<? extends Row> rows) {
        if (!isOver()) {
            ByteBuf out = Transport.ALLOCATOR.ioBuffer(64 * 1024);
            int begun = PgWriter.begin(out, PgProtocol.COPY_DATA);
            rows.forEach(row -> write(row, out));
            PgWriter.end(out, begun);
            conversation.write(out);
        }
        CompletableFuture<Void> taken = new CompletableFuture<>();
        conversation.whenWritable(() -> taken.complete(null));
        return taken.thenCompose(ignored -> isOver() ? ended.thenAccept(count -> {}) : taken);
    }

    @Override
    public CompletableFuture<Long> finish() {
        if (!isOver()) {
            ByteBuf out = Transport.ALLOCATOR.ioBuffer();
            PgWriter.empty(out, PgProtocol.COPY_DONE);
            conversation.write(out);
        }
        return outcome();
    }

    @Override
    public CompletableFuture<Void> abort() {
        if (!isOver()) {
            conversation.write(Requests.copyFail("the client abandoned the load"));
        }
        return outcome().handle((count, failure) -> null);
    }

    @Override
    public boolean onMessage(byte type, ByteBuf message) {
        if (type == PgProtocol.COPY_IN) {
            started.complete(this);
        } else if (type == PgProtocol.COMMAND_COMPLETE) {
            rowCount = ResultExchange.completion(message).rowCount();
        } else if (type == PgProtocol.ERROR) {
            failed = true;
            Matcher context = BAD_LINE.matcher(PgErrors.fields(message).getOrDefault('W', ""));
            badLine = context.find() ? Integer.parseInt(context.group(1)) : 0;
        }
        return true;
    }

    @Override
    public void onEnd(@Nullable RelayError failure) {
        if (failure == null) {
            ended.complete(rowCount);
        } else {
            started.completeExceptionally(failure.withPosition(0));
            ended.completeExceptionally(failure.withPosition(badLine));
        }
    }

    private boolean isOver() {
        return failed || ended.isDone();
    }

    private CompletableFuture<Long> outcome() {
        return ended.whenCompleteAsync((count, failure) -> {}, conversation::later);
    }

    private void write(Row row, ByteBuf out) {
        int size = 0;
        for (int column = 0; column < row.size(); column++) {
            if (column > 0) {
                line[size++] = '\t';
            }
            byte[] value = row.bytes(column);
            // Room for every byte escaped, or for NULL's mark, and for the tab or line feed that follows.
            long room = value == null ? 3 : 2L * value.length + 1;
            boolean isBinary = value != null
                    && column < columns.size()
                    && columns.get(column).type() == ValueType.BINARY;
            if (isBinary || room > line.length - size) {
                out.writeBytes(line, 0, size);
                size = 0;
            }
            if (value == null) {
                line[size++] = '\\';
                line[size++] = 'N';
            } else if (isBinary) {
                Bytea.encode(value, out.writeByte('\\'));
            } else {
                int from = 0;
                for (; value.length - from >= PIECE; from += PIECE) {
                    out.writeBytes(line, 0, escape(value, from, from + PIECE, 0));
                }
                size = escape(value, from, value.length, size);
            }
        }
        line[size++] = '\n';
        out.writeBytes(line, 0, size);
    }

    /** Appends to the line, and gives its new size. */
    private int escape(byte[] value, int from, int to, int size) {
        byte[] target = line;
        int end = size;
        for (int at = from; at < to; at++) {
            byte next = value[at];
            if (next == '\\' || next == '\t' || next == '\n' || next == '\r') {
                target[end++] = '\\';
                next = (byte) ESCAPES.charAt(SPECIAL.indexOf(next));
            }
            target[end++] = next;
        }
        return end;
    }
}
