package sqlrelay.sqlrsh.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;

/** Passes UTF-8 through {@link Printable}, wherever the writes happen to cut it. */
final class PrintableStream extends OutputStream {
    private static final int LONGEST_CHARACTER = 4;

    private final OutputStream target;
    private byte[] held = {};

    PrintableStream(OutputStream target) {
        this.target = target;
    }

    @Override
    public void write(int value) throws IOException {
        write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        byte[] all = Arrays.copyOf(held, held.length + length);
        System.arraycopy(bytes, offset, all, held.length, length);
        int cut = all.length;
        for (int at = all.length - 1; at >= 0 && at > all.length - LONGEST_CHARACTER && all[at] < 0; at--) {
            if ((all[at] & 0xC0) == 0xC0) {
                cut = at; // The last character may be incomplete.
                break;
            }
        }
        held = Arrays.copyOfRange(all, cut, all.length);
        pass(all, cut);
    }

    @Override
    public void flush() throws IOException {
        pass(held, held.length);
        held = new byte[0];
        target.flush();
    }

    private void pass(byte[] bytes, int length) throws IOException {
        target.write(Printable.text(Printable.decode(bytes, 0, length)).getBytes(UTF_8));
    }
}
