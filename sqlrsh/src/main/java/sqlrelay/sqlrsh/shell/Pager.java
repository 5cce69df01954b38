package sqlrelay.sqlrsh.shell;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;

/** Holds output back until it overflows the screen, and then streams it into the pager. Quitting that fails the writes. */
final class Pager extends OutputStream {
    private static final String DEFAULT = "if command -v less >/dev/null; then exec less; else exec cat; fi";

    private final OutputStream terminal;
    private final int width;
    private final int height;
    private final ByteArrayOutputStream held = new ByteArrayOutputStream();
    private int lines;
    private int column;
    private boolean inColourCode;
    private @Nullable Process process;

    Pager(OutputStream terminal, int width, int height) {
        this.terminal = terminal;
        this.width = width;
        this.height = height;
    }

    @Override
    public void write(int value) throws IOException {
        write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        if (process != null) {
            process.getOutputStream().write(bytes, offset, length);
            return;
        }
        held.write(bytes, offset, length);
        for (int at = offset; at < offset + length; at++) {
            count(bytes[at]);
        }
        if (lines >= height) {
            ProcessBuilder pager = Programs.command(Programs.named(DEFAULT, "SQLRSH_PAGER", "PAGER"));
            pager.environment().putIfAbsent("LESS", "-FRSX");
            process = pager.redirectInput(ProcessBuilder.Redirect.PIPE).start();
            held.writeTo(process.getOutputStream());
        }
    }

    @Override
    public void flush() throws IOException {
        if (process != null) {
            process.getOutputStream().flush();
        }
    }

    /** Shows what was held, or waits for the reader to leave the pager. */
    @Override
    public void close() throws IOException {
        if (process == null) {
            held.writeTo(terminal);
            return;
        }
        try {
            process.getOutputStream().close();
        } catch (IOException quit) {
            // The reader did not want the rest.
        }
        process.onExit().join();
    }

    private void count(byte value) {
        if (value == '\033' || inColourCode) {
            inColourCode = value != 'm';
        } else if (value == '\n' || ((value & 0xC0) != 0x80 && ++column > width)) {
            lines++;
            column = value == '\n' ? 0 : 1;
        }
    }
}
