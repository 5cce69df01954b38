package sqlrelay.sqlrsh.shell;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import sqlrelay.sqlrsh.tool.StandardStreams;

/**
 * Where results and diagnostics go.
 *
 * @param terminal whether {@code out} is one
 * @param pipe whether {@code out} is one
 */
public record Streams(OutputStream out, PrintStream error, boolean terminal, boolean pipe) {
    public static Streams standard() {
        return new Streams(
                new FileOutputStream(FileDescriptor.out),
                System.err,
                StandardStreams.OUT.isTerminal(),
                StandardStreams.OUT.isPipe());
    }
}
