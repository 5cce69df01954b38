package sqlrelay.tui;

import com.googlecode.lanterna.TerminalSize;
import com.googlecode.lanterna.TextCharacter;
import com.googlecode.lanterna.input.KeyStroke;
import com.googlecode.lanterna.input.KeyType;
import com.googlecode.lanterna.screen.TerminalScreen;
import com.googlecode.lanterna.terminal.virtual.DefaultVirtualTerminal;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import sqlrelay.tui.kit.Ui;

/** The real UI on Lanterna's in-memory terminal, at 80x24, run on the test's own thread. */
public final class VirtualScreen {
    private final DefaultVirtualTerminal terminal = new DefaultVirtualTerminal(new TerminalSize(80, 24));
    private final TerminalScreen screen;
    private final Ui ui;

    public VirtualScreen(boolean coloured, Consumer<Ui> opener) throws IOException {
        screen = new TerminalScreen(terminal);
        screen.startScreen();
        ui = new Ui(screen, coloured);
        opener.accept(ui);
        step();
    }

    /** Types text, in which a newline is Enter. */
    public VirtualScreen type(String text) {
        text.chars()
                .forEach(each -> terminal.addInput(
                        each == '\n' ? new KeyStroke(KeyType.Enter) : new KeyStroke((char) each, false, false)));
        return step();
    }

    public VirtualScreen press(KeyType... keys) {
        List.of(keys).forEach(key -> terminal.addInput(new KeyStroke(key)));
        return step();
    }

    public VirtualScreen resize(int columns, int rows) {
        terminal.setTerminalSize(new TerminalSize(columns, rows));
        return step();
    }

    /** Runs the UI until it shows the text. */
    public VirtualScreen await(String text) {
        long deadline = System.nanoTime() + 20_000_000_000L;
        while (!text().contains(text)) {
            if (System.nanoTime() - deadline > 0) {
                throw new AssertionError("\"" + text + "\" never appeared on\n" + text());
            }
            step();
        }
        return this;
    }

    public boolean isRunning() {
        return ui.isRunning();
    }

    public String text() {
        StringBuilder text = new StringBuilder();
        List<TextCharacter> cells = cells();
        for (int i = 0; i < cells.size(); i++) {
            text.append(cells.get(i).getCharacterString());
            text.append((i + 1) % screen.getTerminalSize().getColumns() == 0 ? "\n" : "");
        }
        return text.toString();
    }

    public List<TextCharacter> cells() {
        List<TextCharacter> cells = new ArrayList<>();
        for (int y = 0; y < screen.getTerminalSize().getRows(); y++) {
            for (int x = 0; x < screen.getTerminalSize().getColumns(); x++) {
                cells.add(screen.getFrontCharacter(x, y));
            }
        }
        return cells;
    }

    private VirtualScreen step() {
        try {
            ui.step();
            return this;
        } catch (IOException | InterruptedException e) {
            throw new AssertionError(e);
        }
    }
}
