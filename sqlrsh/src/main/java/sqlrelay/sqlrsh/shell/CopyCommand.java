package sqlrelay.sqlrsh.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Objects;
import java.util.regex.Pattern;
import sqlrelay.sqlrsh.format.Style;
import sqlrelay.sqlrsh.load.CsvImport;
import sqlrelay.sqlrsh.load.CsvImport.Header;
import sqlrelay.sqlrsh.load.CsvRows;
import sqlrelay.sqlrsh.tool.TableName;
import sqlrelay.sqlrsh.tool.TerminalWidth;
import sqlrelay.sqlrsh.tool.TextFiles;

/** {@code \copy}. Neither a table nor a file is ever left half-written. */
final class CopyCommand {
    static final String USAGE = "TABLE [(COLUMNS)] from|to FILE [header] [delimiter C] [null TEXT] [encoding NAME]"
            + "\n        [blank skip|load] [format NAME]";

    /** These lead to a plain file where the stream was sent to one, and that file must not be replaced. */
    private static final Pattern DESCRIPTOR = Pattern.compile("/dev/std(out|err)|(/dev|/proc/self)/fd/\\d+");

    private CopyCommand() {}

    static void run(Shell shell, Arguments arguments) {
        CopyRequest request = new CopyRequest(arguments, shell.session().rules(), shell.variables);
        if (request.namesStream(request.loads ? "stdout" : "stdin")) {
            throw arguments.wrong("rows come from stdin, and go to stdout");
        }
        if (request.loads && request.table != null) {
            load(shell, request, request.table, arguments);
        } else if (request.namesStream("stdout")) {
            quietly(
                    shell,
                    () -> shell.runner.run(
                            request.query, columns -> shell.display.open(columns, request.format, style(request))));
        } else {
            try {
                save(shell, request, TextFiles.path(request.file));
            } catch (IOException e) {
                throw TextFiles.unwritable(request.file, e);
            }
            shell.display.status("COPY " + shell.runner.lastResult().position());
        }
    }

    private static void load(Shell shell, CopyRequest request, TableName table, Arguments arguments) {
        try {
            if (!request.namesStream("stdin")) {
                try (InputStream in = Files.newInputStream(TextFiles.path(request.file))) {
                    load(shell, request, table, in, request.file);
                }
            } else if (rowsFollow(shell.source(), request)) {
                if (!request.csvFormat().encoding().equals(UTF_8)) {
                    throw arguments.wrong("rows in a script are UTF-8, as the script is");
                }
                load(shell, request, table, new InlineRows(shell.source()), "the rows below");
            } else if (shell.screen == null) {
                load(shell, request, table, System.in, Shell.STANDARD_INPUT);
            } else {
                throw arguments.wrong("at the terminal, name a file");
            }
        } catch (IOException e) {
            throw TextFiles.unreadable(request.file, e);
        }
    }

    /** As in psql, stdin is where the command came from, and pstdin is always the process's own. */
    private static boolean rowsFollow(Source source, CopyRequest request) {
        return source.lines() != null
                && (request.file.equalsIgnoreCase("stdin") || source.name().equals(Shell.STANDARD_INPUT));
    }

    private static void load(Shell shell, CopyRequest request, TableName table, InputStream in, String name) {
        long count = new CsvImport(table, request.columns, request.header)
                .run(
                        shell.session().connection(),
                        new CsvRows(in, name, request.csvFormat()),
                        sent -> shell.interrupt.check());
        shell.runner.noteWork();
        shell.display.status("COPY " + count);
    }

    private static void save(Shell shell, CopyRequest request, Path file) throws IOException {
        boolean exists = Files.exists(file);
        if (exists
                && (!Files.isRegularFile(file)
                        || DESCRIPTOR.matcher(file.toString()).matches())) {
            try (OutputStream out = Files.newOutputStream(file, StandardOpenOption.APPEND)) {
                write(shell, request, out, shell.screen != null && file.startsWith("/dev"));
            }
            return;
        }
        Path target = exists ? file.toRealPath() : file;
        if (exists && !Files.isWritable(target)) {
            throw new IOException("permission denied");
        }
        Path partial =
                target.resolveSibling(".sqlrsh-" + ProcessHandle.current().pid() + ".part");
        try {
            try (OutputStream out = Files.newOutputStream(partial, StandardOpenOption.CREATE_NEW)) {
                partial.toFile().deleteOnExit();
                if (exists) {
                    Files.setPosixFilePermissions(partial, Files.getPosixFilePermissions(target));
                }
                write(shell, request, out, false);
            }
            Files.move(partial, target, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(partial);
        }
    }

    private static void write(Shell shell, CopyRequest request, OutputStream out, boolean terminal) throws IOException {
        Style style = style(request).terminal(terminal);
        try {
            quietly(shell, () -> shell.runner.run(request.query, columns -> request.format.open(columns, out, style)));
        } catch (UncheckedIOException e) {
            throw Objects.requireNonNull(e.getCause());
        }
    }

    private static Style style(CopyRequest request) {
        return new Style()
                .header(request.header == Header.PRESENT
                        || (request.header == Header.DETECT && !request.format.isBare()))
                .separator(request.separator)
                .characterWidth(new TerminalWidth());
    }

    /** Without the row count, which would end up among the data or before the file is in place. */
    private static void quietly(Shell shell, Runnable work) {
        Appearance appearance = shell.display.appearance;
        boolean stats = appearance.stats;
        appearance.stats = false;
        try {
            work.run();
        } finally {
            appearance.stats = stats;
        }
    }
}
