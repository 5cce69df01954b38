package sqlrelay.daemons.route.postgres;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.Column;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.daemons.frontend.postgres.neutral.Formats;
import sqlrelay.daemons.frontend.postgres.neutral.RowWriter;
import sqlrelay.daemons.pgwire.PgErrors;
import sqlrelay.daemons.pgwire.PgReader;
import sqlrelay.daemons.pgwire.PgType;
import sqlrelay.daemons.route.Answer;
import sqlrelay.daemons.route.Conversation;
import sqlrelay.daemons.route.RouteErrors;
import sqlrelay.daemons.session.Row;

/** A policy's own answer, in the types that the client has been told and the formats that it chose. */
final class PgAnswer extends Answer {
    private static final Set<String> UNCONVERTED = Set.of("", "UTF8", "UNICODE", "SQL_ASCII");

    /** A column's table and number stand before its type; its size and modifier before its format. */
    private static final int SIX_BYTES = 6;

    private final PgTurn turn;
    private final Conversation conversation;
    private @Nullable RowWriter writer;

    PgAnswer(PgTurn turn, Conversation conversation, Runnable resume) {
        super(turn, resume);
        this.turn = turn;
        this.conversation = conversation;
    }

    /** Changes the RowDescription that starts at this index. */
    static void setFormats(ByteBuf out, int message, Formats formats) {
        PgReader reader = new PgReader(out, message);
        int count = reader.int16();
        for (int column = 0; column < count; column++) {
            reader.string();
            reader.skip(SIX_BYTES + Integer.BYTES + SIX_BYTES);
            boolean isGiven =
                    formats.binary().size() < 2 || column < formats.binary().size();
            out.setShort(reader.position(), isGiven && formats.isBinary(column) ? 1 : 0);
            reader.int16();
        }
    }

    @Override
    protected void writeColumns(List<Column> columns) {
        String encoding = conversation.reading().characterSet();
        if (!UNCONVERTED.contains(encoding)) {
            throw RouteErrors.unsupported(
                    "a result that spans databases can't be sent in " + encoding, "Set client_encoding to UTF8.");
        }
        Formats formats = turn.resultFormats();
        byte[] adopted = turn.statement.description;
        List<Column> told = adopted != null
                ? columnsOf(Unpooled.wrappedBuffer(adopted), formats)
                : turn.statement.columns == null ? columns : turn.statement.columns;
        if (told.size() != columns.size()) {
            throw PgErrors.resultTypeChanged();
        }
        writer = new RowWriter(told, columns, formats);
        if (!turn.takeDescription()) {
            return;
        }
        if (adopted == null) {
            writer.describe(turn.out());
        } else {
            int at = turn.out().writerIndex();
            setFormats(turn.out().writeBytes(adopted), at, formats);
        }
    }

    @Override
    protected void writeRow(Row row) {
        if (turn.admitRow()) {
            requireNonNull(writer).write(row, turn.out());
        } else {
            ByteBuf message = Unpooled.buffer();
            requireNonNull(writer).write(row, message);
            turn.showRow(message);
        }
    }

    @Override
    protected boolean takesMore() {
        turn.flushIfLong();
        return turn.takesMore();
    }

    private static List<Column> columnsOf(ByteBuf description, Formats formats) {
        PgReader reader = new PgReader(description);
        int count = reader.int16();
        formats.check(count, "result formats", "columns");
        List<Column> columns = new ArrayList<>();
        IntStream.range(0, count).forEach(index -> {
            String name = Utf8View.toText(reader.string());
            reader.skip(SIX_BYTES);
            int oid = reader.int32();
            reader.skip(SIX_BYTES + Short.BYTES);
            Column column = Column.of(name, PgType.valueTypeOf(oid));
            if (formats.isBinary(index) && RowWriter.wireType(column.type()).oid() != oid && oid != PgType.NAME.oid()) {
                throw RouteErrors.unsupported(
                        "column \"%s\" of a result that spans databases can't be sent in binary format".formatted(name),
                        "Cast it to text, or have the driver ask for text.");
            }
            columns.add(column);
        });
        return columns;
    }
}
