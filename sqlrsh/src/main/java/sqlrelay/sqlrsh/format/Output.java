package sqlrelay.sqlrsh.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;

/** A write buffer without locks. A failed write is an {@link UncheckedIOException}. */
final class Output {
    /** Each result has one, and most results are small. */
    private static final int FIRST_SIZE = 1 << 10;

    private static final int FULL_SIZE = 64 << 10;
    private static final byte[] DIGITS = "0123456789abcdef".getBytes(UTF_8);

    private final OutputStream target;
    private byte[] buffer = new byte[FIRST_SIZE];
    private int size;

    Output(OutputStream target) {
        this.target = target;
    }

    void put(int value) {
        if (size == buffer.length) {
            makeRoom();
        }
        buffer[size++] = (byte) value;
    }

    void put(byte[] bytes, int from, int to) {
        int at = from;
        while (to - at > buffer.length - size) {
            int part = buffer.length - size;
            System.arraycopy(bytes, at, buffer, size, part);
            at += part;
            size = buffer.length;
            makeRoom();
        }
        System.arraycopy(bytes, at, buffer, size, to - at);
        size += to - at;
    }

    void put(byte[] bytes) {
        put(bytes, 0, bytes.length);
    }

    void put(String text) {
        put(text.getBytes(UTF_8));
    }

    void repeat(char value, int times) {
        for (int count = 0; count < times; count++) {
            put(value);
        }
    }

    void hex(byte[] bytes, int from, int to) {
        for (int at = from; at < to; at++) {
            put(DIGITS[(bytes[at] >> 4) & 15]);
            put(DIGITS[bytes[at] & 15]);
        }
    }

    void flush() {
        drain();
        try {
            target.flush();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void makeRoom() {
        if (buffer.length < FULL_SIZE) {
            buffer = Arrays.copyOf(buffer, FULL_SIZE);
        } else {
            drain();
        }
    }

    private void drain() {
        int length = size;
        size = 0;
        try {
            target.write(buffer, 0, length);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
