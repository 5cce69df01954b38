package sqlrelay.sqlrsh.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;

/** The lines of a script below the running command, as UTF-8, up to one that is just {@code \.} or to the end. */
final class InlineRows extends InputStream {
    private final Source script;
    private ByteArrayInputStream line = new ByteArrayInputStream(new byte[0]);
    private boolean ended;

    InlineRows(Source script) throws IOException {
        this.script = script;
        script.takeLine(); // What is left of the command's own.
    }

    @Override
    public int read() throws IOException {
        return fill().read();
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
        return length == 0 ? 0 : fill().read(bytes, offset, length);
    }

    private ByteArrayInputStream fill() throws IOException {
        if (line.available() == 0 && !ended) {
            String text = script.takeLine();
            ended = text.isEmpty() || text.stripTrailing().equals("\\.");
            line = new ByteArrayInputStream(ended ? new byte[0] : text.getBytes(UTF_8));
        }
        return line;
    }
}
