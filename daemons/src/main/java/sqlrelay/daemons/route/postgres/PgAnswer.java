package sqlrelay.daemons.route.postgres;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.Column;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.daemons.frontend.postgres.neutral.BinaryForm;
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

    private record Field(String name, int type) {
        Column column() {
            return Column.of(name, PgType.valueTypeOf(type));
        }
    }

    private final PgTurn turn;
    private final ResultTypes types;
    private final Conversation conversation;
    private @Nullable RowWriter writer;

    PgAnswer(PgTurn turn, Conversation conversation, ResultTypes types, Runnable resume) {
        super(turn, resume);
        this.turn = turn;
        this.types = types;
        this.conversation = conversation;
    }

    static List<Integer> typesIn(byte[] description) {
        return fieldsOf(description).stream().map(Field::type).toList();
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
        List<Field> fields = adopted == null ? List.of() : fieldsOf(adopted);
        List<Column> told = adopted != null
                ? fields.stream().map(Field::column).toList()
                : turn.statement.columns == null ? columns : turn.statement.columns;
        if (told.size() != columns.size()) {
            throw PgErrors.resultTypeChanged();
        }
        writer = new RowWriter(told, columns, formats);
        chooseForms(writer, fields, formats);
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

    private void chooseForms(RowWriter rows, List<Field> fields, Formats formats) {
        for (int index = 0; index < fields.size(); index++) {
            BinaryForm form = types.formOf(fields.get(index).type());
            if (form != null) {
                rows.setBinaryForm(index, form);
            } else if (formats.isBinary(index)) {
                throw RouteErrors.unsupported(
                        "column \"%s\" of a result that spans databases can't be sent in binary format"
                                .formatted(fields.get(index).name()),
                        "Cast it to text, or have the driver ask for text.");
            }
        }
    }

    private static List<Field> fieldsOf(byte[] description) {
        PgReader reader = new PgReader(Unpooled.wrappedBuffer(description));
        List<Field> fields = new ArrayList<>();
        for (int left = reader.int16(); left > 0; left--) {
            String name = Utf8View.toText(reader.string());
            reader.skip(SIX_BYTES);
            fields.add(new Field(name, reader.int32()));
            reader.skip(SIX_BYTES + Short.BYTES);
        }
        return fields;
    }
}
