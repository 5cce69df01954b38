package sqlrelay.federation.run;

import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Memory that grows, and is zero at first: a little on the heap, and the rest in a mapped spill file. Numbers are aligned. */
final class Pages implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Pages.class);
    private static final int PAGE = 16 << 10;
    private static final int MOST_ON_HEAP = 512 << 10;
    private static final int EXTENT = 4 << 20;

    private final SpillFolder folder;
    private final List<ByteBuffer> pages = new ArrayList<>();
    private @Nullable Path file;

    Pages(SpillFolder folder) {
        this.folder = folder;
    }

    void growTo(long size) {
        while ((long) pages.size() * PAGE < size) {
            if (pages.size() < MOST_ON_HEAP / PAGE) {
                pages.add(ByteBuffer.allocate(PAGE));
                continue;
            }
            ByteBuffer extent = newExtent();
            for (int at = 0; at < EXTENT; at += PAGE) {
                pages.add(extent.slice(at, PAGE));
            }
        }
    }

    int getInt(long at) {
        return page(at).getInt(within(at));
    }

    void putInt(long at, int value) {
        page(at).putInt(within(at), value);
    }

    long getLong(long at) {
        return page(at).getLong(within(at));
    }

    void putLong(long at, long value) {
        page(at).putLong(within(at), value);
    }

    byte[] get(long at, int length) {
        byte[] bytes = new byte[length];
        for (int done = 0; done < length; done += PAGE - within(at + done)) {
            page(at + done).get(within(at + done), bytes, done, Math.min(length - done, PAGE - within(at + done)));
        }
        return bytes;
    }

    void put(long at, byte[] bytes) {
        for (int done = 0; done < bytes.length; done += PAGE - within(at + done)) {
            page(at + done)
                    .put(within(at + done), bytes, done, Math.min(bytes.length - done, PAGE - within(at + done)));
        }
    }

    /** A mapping lasts until the collector finds it, so the file is emptied to give its space back now. */
    @Override
    public void close() {
        pages.clear();
        if (file != null && Files.exists(file)) {
            try (FileChannel channel = FileChannel.open(file, WRITE)) {
                channel.truncate(0);
                Files.delete(file);
            } catch (IOException failure) {
                LOG.warn("can't remove {}: {}", file, failure.toString());
            }
        }
    }

    /** Its zeros are written, since a mapping of a hole would meet a full disk only when it is used. */
    private ByteBuffer newExtent() {
        if (!folder.hasRoomFor(EXTENT)) {
            throw EngineErrors.noRoomToSpill();
        }
        try {
            file = file == null ? Files.createTempFile(folder.path(), "ranks", ".tmp") : file;
            try (FileChannel channel = FileChannel.open(file, READ, WRITE)) {
                long start = channel.size();
                ByteBuffer zeros = ByteBuffer.allocate(PAGE);
                for (long at = start; at < start + EXTENT; ) {
                    at += channel.write(zeros.clear().limit(PAGE - within(at)), at);
                }
                return channel.map(FileChannel.MapMode.READ_WRITE, start, EXTENT);
            }
        } catch (IOException failure) {
            LOG.warn("can't spill to {}: {}", folder.path(), failure.toString());
            throw EngineErrors.noRoomToSpill();
        }
    }

    private ByteBuffer page(long at) {
        return pages.get((int) (at / PAGE));
    }

    private static int within(long at) {
        return (int) (at & (PAGE - 1));
    }
}
