package sqlrelay.sqlrsh.terminal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOError;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import org.jline.keymap.KeyMap;
import org.jline.reader.EndOfFileException;
import org.jline.reader.LineReader;
import org.jline.reader.LineReader.Option;
import org.jline.reader.LineReaderBuilder;
import org.jline.reader.UserInterruptException;
import org.jline.reader.Widget;
import org.jline.terminal.Terminal;
import org.jline.terminal.TerminalBuilder;
import org.jline.utils.AttributedStringBuilder;
import org.jline.utils.AttributedStyle;
import sqlrelay.config.ConfigFiles;
import sqlrelay.core.RelayError;
import sqlrelay.sqlrsh.format.Printable;
import sqlrelay.sqlrsh.shell.Screen;
import sqlrelay.sqlrsh.shell.Session;
import sqlrelay.sqlrsh.shell.Shell;
import sqlrelay.sqlrsh.shell.Streams;
import sqlrelay.sqlrsh.tool.TextFiles;

/** The shell at a terminal: prompt, line editor and Ctrl-C. */
public final class InteractiveShell implements Screen, AutoCloseable {
    private static final int HISTORY_ENTRIES = 10_000;
    private static final int LONGEST_HIGHLIGHTED = 20_000;

    private final Terminal terminal;
    private final Shell shell;
    private final LineReader reader;
    private final NameLoader names = new NameLoader();
    private final boolean colour;
    private boolean schemaChanged = true;
    private String database = "";
    private String offered = "";

    public InteractiveShell(Session session) throws IOException {
        terminal = TerminalBuilder.builder()
                .system(true)
                .encoding(UTF_8)
                .dumb(true)
                .graphemeCluster(false)
                .build();
        colour = !terminal.getType().startsWith(Terminal.TYPE_DUMB)
                && Objects.toString(System.getenv("NO_COLOR"), "").isEmpty();
        shell = new Shell(session, Streams.standard(), this);
        reader = buildReader();
        terminal.handle(Terminal.Signal.INT, signal -> shell.interrupt());
    }

    public Shell shell() {
        return shell;
    }

    /** Reads and runs input until the user leaves. */
    public void run() {
        say("Connected to " + shell.session().address() + ". Type \\? for help, \\q to leave.");
        for (shell.carryOn(); !shell.isDone(); shell.carryOn()) {
            if (schemaChanged) {
                schemaChanged = false;
                readSchema();
            }
            String begun = offered;
            offered = "";
            try {
                String input = reader.readLine(prompt(), null, begun);
                shell.carryOn();
                String unfinished = shell.runTyped(input);
                offered = offered.isEmpty() && !unfinished.isEmpty() ? unfinished + "\n" : offered;
            } catch (UserInterruptException cleared) {
                // Ctrl-C drops the input and never leaves.
            } catch (EndOfFileException | IOError end) {
                return;
            }
        }
    }

    @Override
    public int width() {
        return terminal.getSize().getColumns();
    }

    @Override
    public int height() {
        return terminal.getSize().getRows();
    }

    @Override
    public boolean hasColour() {
        return colour;
    }

    @Override
    public boolean confirm(String question) {
        try {
            LineReader plain = LineReaderBuilder.builder().terminal(terminal).build();
            return plain.readLine(question + " [y/N] ").strip().matches("(?i)y(es)?");
        } catch (UserInterruptException | EndOfFileException declined) {
            return false;
        }
    }

    @Override
    public void offer(String text) {
        offered = text;
    }

    @Override
    public void useViKeys(boolean wanted) {
        reader.getKeyMaps().put(LineReader.MAIN, reader.getKeyMaps().get(wanted ? LineReader.VIINS : LineReader.EMACS));
    }

    @Override
    public void onSchemaChange() {
        schemaChanged = true;
    }

    @Override
    public void close() throws IOException {
        terminal.close();
    }

    private LineReader buildReader() {
        Editing editing = new Editing(this::shell, names);
        LineReaderBuilder builder = LineReaderBuilder.builder()
                .terminal(terminal)
                .appName("sqlrsh")
                .parser(editing)
                .completer(editing)
                .history(new PrivateHistory())
                .variable(LineReader.HISTORY_SIZE, HISTORY_ENTRIES)
                .variable(LineReader.HISTORY_FILE_SIZE, HISTORY_ENTRIES)
                .variable(LineReader.FEATURES_MAX_BUFFER_SIZE, LONGEST_HIGHLIGHTED)
                .variable(LineReader.SECONDARY_PROMPT_PATTERN, "%P %M> ")
                .variable(LineReader.BLINK_MATCHING_PAREN, 0)
                .option(Option.DISABLE_EVENT_EXPANSION, true)
                .option(Option.CASE_INSENSITIVE, true)
                .option(Option.CASE_INSENSITIVE_SEARCH, true)
                .option(Option.COMPLETE_MATCHER_TYPO, false)
                .option(Option.AUTO_FRESH_LINE, false);
        if (colour) {
            builder.highlighter(new SqlHighlighter(() -> shell.session().rules()));
        }
        String named = Objects.toString(System.getenv("SQLRSH_HISTORY"), "~/.sqlrsh_history");
        try {
            if (!named.isEmpty()) {
                Path file = TextFiles.path(named);
                PrivateHistory.prepare(file);
                builder.variable(LineReader.HISTORY_FILE, file);
            }
        } catch (IOException e) {
            say("The history is not saved in " + named + ": " + ConfigFiles.reason(e) + ".");
        }
        LineReader built = builder.build();
        bindKeys(built);
        return built;
    }

    private static void bindKeys(LineReader reader) {
        Widget newLine = () -> {
            reader.getBuffer().write('\n');
            return true;
        };
        // Where only spaces precede it, Tab indents, as it must in text pasted into a plain terminal.
        Widget tab = () -> {
            String before = reader.getBuffer().upToCursor();
            if (before.substring(before.lastIndexOf('\n') + 1).isBlank()) {
                reader.getBuffer().write('\t');
            } else {
                reader.callWidget(LineReader.COMPLETE_WORD);
            }
            return true;
        };
        Objects.requireNonNull(reader.getKeyMaps().get(LineReader.EMACS)).bind(newLine, KeyMap.alt('\r'));
        for (String map : List.of(LineReader.EMACS, LineReader.VIINS)) {
            Objects.requireNonNull(reader.getKeyMaps().get(map)).bind(tab, "\t");
        }
    }

    private void readSchema() {
        Session session = shell.session();
        try {
            String name = session.connection().getCurrentDatabase();
            database = name.substring(name.lastIndexOf('/') + 1);
        } catch (RelayError unknown) {
            database = "";
        }
        names.refresh(session.twin());
    }

    private String prompt() {
        Session session = shell.session();
        String where = session.user() + (session.user().isEmpty() || database.isEmpty() ? "" : "@") + database;
        String state =
                switch (session.transactionState()) {
                    case IDLE -> "";
                    case OPEN -> "*";
                    case FAILED -> "!";
                };
        AttributedStyle stateStyle =
                AttributedStyle.BOLD.foreground(state.equals("!") ? AttributedStyle.RED : AttributedStyle.YELLOW);
        AttributedStringBuilder prompt = new AttributedStringBuilder()
                .append(
                        Printable.text(where).replace("%", "%%").replaceAll("\\s", " ") + "=" + state + ">",
                        state.isEmpty() ? AttributedStyle.BOLD : stateStyle)
                .append(' ');
        return colour ? prompt.toAnsi(terminal) : prompt.toString();
    }

    private void say(String line) {
        terminal.writer().println(Printable.text(line));
        terminal.flush();
    }
}
