package sqlrelay.federation.shard.run;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.Column;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.session.ArrayRow;
import sqlrelay.daemons.session.Row;

/** Rows that a job sets aside and then reads: in memory at first, and then in a temporary file that has no name. */
final class RowFile implements Feed.Taker {
    private static final int MEMORY_BYTES = 1 << 20;
    private static final int BATCH_BYTES = 1 << 20;

    private final ByteArrayOutputStream memory = new ByteArrayOutputStream();
    private final DataOutputStream out = new DataOutputStream(memory);
    private List<Column> columns = List.of();
    private @Nullable FileChannel file;
    private long count;

    @Override
    public void onColumns(List<Column> described) {
        columns = described;
    }

    @Override
    public void onRow(Row row) {
        try {
            out.writeInt(row.size());
            for (int column = 0; column < row.size(); column++) {
                byte[] value = row.bytes(column);
                out.writeInt(value == null ? -1 : value.length);
                if (value != null) {
                    out.write(value);
                }
            }
            count++;
            if (memory.size() >= MEMORY_BYTES) {
                file = file != null
                        ? file
                        : FileChannel.open(Files.createTempFile("sqlrelay-", ".rows"), READ, WRITE, DELETE_ON_CLOSE);
                memory.writeTo(Channels.newOutputStream(file));
                memory.reset();
            }
        } catch (IOException e) {
            throw unusable(e);
        }
    }

    List<Column> columns() {
        return columns;
    }

    long count() {
        return count;
    }

    /** Reads the rows, in order, in batches of a bounded size. None is empty. */
    void forEachBatch(int mostRows, Consumer<List<Row>> reader) {
        try {
            InputStream rest = new ByteArrayInputStream(memory.toByteArray());
            // The sequence would close the file on reaching its end, which is no loss: it is read once.
            DataInputStream in = new DataInputStream(new BufferedInputStream(
                    file == null ? rest : new SequenceInputStream(Channels.newInputStream(file.position(0)), rest)));
            for (long left = count; left > 0; ) {
                List<Row> batch = new ArrayList<>();
                for (long bytes = 0; left > 0 && batch.size() < mostRows && bytes < BATCH_BYTES; left--) {
                    byte[][] values = new byte[in.readInt()][];
                    for (int column = 0; column < values.length; column++) {
                        int length = in.readInt();
                        values[column] = length < 0 ? null : in.readNBytes(length);
                        bytes += length + Integer.BYTES;
                    }
                    batch.add(new ArrayRow(values));
                }
                reader.accept(batch);
            }
        } catch (IOException e) {
            throw unusable(e);
        }
    }

    void close() {
        try {
            if (file != null) {
                file.close();
            }
        } catch (IOException e) {
            // Nothing in it is needed any more.
        }
    }

    private static RelayError unusable(IOException cause) {
        return new RelayError(
                ErrorKind.LIMIT_EXCEEDED,
                "could not set the statement's rows aside in a temporary file",
                String.valueOf(cause.getMessage()),
                "Make room in the relay's temporary folder, or work on fewer rows at a time.");
    }
}
