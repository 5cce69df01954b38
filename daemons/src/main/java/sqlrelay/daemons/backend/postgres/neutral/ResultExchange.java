package sqlrelay.daemons.backend.postgres.neutral;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import java.util.List;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.Column;
import sqlrelay.core.RelayError;
import sqlrelay.core.ValueType;
import sqlrelay.daemons.pgwire.PgErrors;
import sqlrelay.daemons.pgwire.PgProtocol;
import sqlrelay.daemons.pgwire.PgReader;
import sqlrelay.daemons.pgwire.PgWriter;
import sqlrelay.daemons.session.ArrayRow;
import sqlrelay.daemons.session.Completion;
import sqlrelay.daemons.session.Request;
import sqlrelay.daemons.session.ResultSink;
import sqlrelay.daemons.session.Row;

/** Passes a request's results on to its sink. The output of COPY TO STDOUT is a result with one column. */
public final class ResultExchange implements Exchange {
    private final Conversation conversation;
    private final ResultSink sink;
    private final boolean isExtended;
    private boolean copiesText;

    ResultExchange(Conversation conversation, ResultSink sink, boolean isExtended) {
        this.conversation = conversation;
        this.sink = sink;
        this.isExtended = isExtended;
    }

    static void run(Conversation conversation, Request request, ResultSink sink) {
        try {
            Requests.check(request.sql(), request.parameters().size());
        } catch (RelayError refused) {
            conversation.later(() -> sink.onEnd(refused));
            return;
        }
        conversation.start(
                Requests.run(request),
                new ResultExchange(conversation, sink, !request.parameters().isEmpty()));
    }

    /** Splits a tag such as {@code INSERT 0 5}. */
    public static Completion completion(ByteBuf message) {
        String tag = new PgReader(message).string();
        int space = tag.lastIndexOf(' ');
        if (space < 0 || !Character.isDigit(tag.charAt(tag.length() - 1))) {
            return new Completion(tag, -1);
        }
        return new Completion(tag.substring(0, tag.indexOf(' ')), Long.parseLong(tag, space + 1, tag.length(), 10));
    }

    @Override
    public void onColumns(List<Column> columns) {
        sink.onColumns(columns);
    }

    @Override
    public boolean onRow(Row row) {
        return sink.onRow(row);
    }

    @Override
    public boolean onMessage(byte type, ByteBuf message) {
        switch (type) {
            case PgProtocol.COMMAND_COMPLETE -> sink.onComplete(completion(message));
            case PgProtocol.EMPTY_QUERY -> sink.onComplete(new Completion("", -1));
            case PgProtocol.NOTICE -> sink.onNotice(PgErrors.severity(message), PgErrors.read(message));
            case PgProtocol.COPY_IN -> refuseCopyIn();
            case PgProtocol.COPY_OUT -> {
                copiesText = new PgReader(message).int8() == 0;
                sink.onColumns(List.of(Column.of("copy", copiesText ? ValueType.TEXT : ValueType.BINARY)));
            }
            case PgProtocol.COPY_DATA -> {
                PgReader data = new PgReader(message);
                byte[] line = ByteBufUtil.getBytes(message, data.position(), data.remaining() - (copiesText ? 1 : 0));
                return sink.onRow(new ArrayRow(new byte[][] {line}));
            }
            default -> {}
        }
        return true;
    }

    @Override
    public void onEnd(@Nullable RelayError failure) {
        sink.onEnd(failure);
    }

    private void refuseCopyIn() {
        ByteBuf out = Requests.copyFail("this protocol has no standard input; use a bulk load");
        if (isExtended) {
            PgWriter.empty(out, PgProtocol.SYNC); // The server ignored the first.
        }
        conversation.write(out);
    }
}
