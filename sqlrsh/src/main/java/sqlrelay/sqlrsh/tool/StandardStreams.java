package sqlrelay.sqlrsh.tool;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** What is at the other end of a standard stream. {@code System.console()} can't tell them apart. */
public enum StandardStreams {
    IN("/dev/fd/0"),
    OUT("/dev/fd/1"),
    ERROR("/dev/fd/2");

    private static final int TYPE_MASK = 0170000;
    private static final int PIPE = 0010000;
    private static final int CHARACTER_DEVICE = 0020000;
    private static final int SOCKET = 0140000;

    private final String device;

    StandardStreams(String device) {
        this.device = device;
    }

    public boolean isTerminal() {
        try {
            return type() == CHARACTER_DEVICE && !Files.isSameFile(Path.of(device), Path.of("/dev/null"));
        } catch (IOException | UnsupportedOperationException unknown) {
            return false;
        }
    }

    /** If so, a failed write only means that the reader has had enough. */
    public boolean isPipe() {
        try {
            int type = type();
            return type == PIPE || type == SOCKET;
        } catch (IOException | UnsupportedOperationException unknown) {
            return false;
        }
    }

    private int type() throws IOException {
        return (Integer) Files.getAttribute(Path.of(device), "unix:mode") & TYPE_MASK;
    }
}
