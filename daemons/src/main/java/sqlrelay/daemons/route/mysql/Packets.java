package sqlrelay.daemons.route.mysql;

import io.netty.buffer.ByteBuf;
import java.util.List;
import java.util.function.Consumer;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.mywire.MyColumn;
import sqlrelay.daemons.mywire.MyErrors;
import sqlrelay.daemons.mywire.MyOk;
import sqlrelay.daemons.mywire.MyProtocol;
import sqlrelay.daemons.mywire.MyWriter;
import sqlrelay.daemons.sharing.ClientOutput;

/** The packets for the client, numbered in its own sequence whichever members they come from. */
final class Packets {
    final ClientOutput output;

    int sequence;

    Packets(ClientOutput output) {
        this.output = output;
    }

    void copy(ByteBuf payload) {
        ByteBuf out = output.out();
        int begun = MyWriter.begin(out);
        sequence =
                MyWriter.end(out.writeBytes(payload, payload.readerIndex(), payload.readableBytes()), begun, sequence);
    }

    /** Writes one payload, or nothing if the writer throws. */
    void write(Consumer<ByteBuf> payload) {
        ByteBuf out = output.out();
        int begun = MyWriter.begin(out);
        try {
            payload.accept(out);
        } catch (RelayError misfit) {
            out.writerIndex(begun);
            throw misfit;
        }
        sequence = MyWriter.end(out, begun, sequence);
    }

    void ok(int status) {
        sequence = MyOk.of(status).write(output.out(), sequence);
    }

    /** An EOF packet if it ends rows or definitions, and otherwise an OK packet. */
    void ending(MyOk ending, int status, boolean isEof) {
        sequence = isEof
                ? MyWriter.eof(output.out(), sequence, ending.warnings(), status)
                : new MyOk(ending.affectedRows(), ending.insertId(), status, ending.warnings(), ending.info())
                        .write(output.out(), sequence);
    }

    void error(RelayError error) {
        sequence = MyErrors.write(output.out(), sequence, error);
    }

    void prepared(int id, int columns, int parameters) {
        write(out -> out.writeByte(MyProtocol.OK)
                .writeIntLE(id)
                .writeShortLE(columns)
                .writeShortLE(parameters)
                .writeZero(3));
    }

    void definitions(List<MyColumn> columns, int status) {
        for (MyColumn column : columns) {
            sequence = column.write(output.out(), sequence);
        }
        if (!columns.isEmpty()) {
            ending(MyOk.of(status), status, true);
        }
    }
}
