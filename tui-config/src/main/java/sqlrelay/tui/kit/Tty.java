package sqlrelay.tui.kit;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.googlecode.lanterna.TerminalSize;
import com.googlecode.lanterna.screen.TerminalScreen;
import com.googlecode.lanterna.terminal.ansi.UnixTerminal;
import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;

/** The user's terminal. Lanterna's shutdown hook restores it after a signal, and closing it does so otherwise. */
public final class Tty extends UnixTerminal {
    private Tty() throws IOException {
        super(
                System.in,
                new BufferedOutputStream(new FileOutputStream(FileDescriptor.out), 1 << 16),
                UTF_8,
                CtrlCBehaviour.TRAP);
    }

    /**
     * Shows a screen until it quits.
     *
     * @param alternative what to do instead where there is no terminal
     */
    @SuppressWarnings("SystemConsoleNull") // It is null without a terminal on Java 17, 21 and 25.
    public static void run(String alternative, Consumer<Ui> opener) {
        if (System.console() == null || "dumb".equals(System.getenv("TERM"))) {
            throw new RelayError(
                    ErrorKind.INVALID_INPUT, "this command needs a terminal (over ssh, use ssh -t)", "", alternative);
        }
        try (Tty terminal = new Tty()) {
            TerminalScreen screen = new TerminalScreen(terminal);
            screen.startScreen();
            Ui ui = new Ui(screen, System.getenv().getOrDefault("NO_COLOR", "").isEmpty());
            opener.accept(ui);
            while (ui.isRunning()) {
                ui.step();
            }
        } catch (IOException e) {
            throw new RelayError(
                    ErrorKind.INVALID_INPUT, "can't use the terminal", String.valueOf(e.getMessage()), alternative);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Asks the kernel. Lanterna would ask the terminal, and wait seconds for one that does not answer. */
    @Override
    protected TerminalSize findTerminalSize() throws IOException {
        Matcher size = Pattern.compile("([1-9]\\d{0,3}) ([1-9]\\d{0,3})")
                .matcher(runSTTYCommand("size").strip());
        return size.matches()
                ? new TerminalSize(Integer.parseInt(size.group(2)), Integer.parseInt(size.group(1)))
                : new TerminalSize(80, 24);
    }

    /** Ctrl-Z and Ctrl-S arrive as keys too, instead of freezing the screen. The saved settings turn them back on. */
    @Override
    protected void keyStrokeSignalsEnabled(boolean enabled) throws IOException {
        if (!enabled) {
            runSTTYCommand("-isig", "-ixon");
        }
    }
}
