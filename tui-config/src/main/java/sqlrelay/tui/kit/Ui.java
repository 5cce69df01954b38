package sqlrelay.tui.kit;

import com.googlecode.lanterna.TerminalSize;
import com.googlecode.lanterna.input.KeyStroke;
import com.googlecode.lanterna.input.KeyType;
import com.googlecode.lanterna.screen.Screen;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import sqlrelay.core.RelayError;

/** The event loop and its stack of layers. All but {@link #later} belongs to the thread that calls {@link #step}. */
public final class Ui {
    private static final int KEY_POLL_MILLIS = 20;
    private static final TerminalSize SMALLEST = new TerminalSize(60, 18);

    private final Screen screen;
    private final boolean coloured;
    private final List<Layer> layers = new ArrayList<>();
    private final BlockingQueue<Runnable> tasks = new LinkedBlockingQueue<>();
    private boolean stale = true;

    public Ui(Screen screen, boolean coloured) {
        this.screen = screen;
        this.coloured = coloured;
    }

    public void open(Layer layer) {
        layers.add(layer);
    }

    public void close(Layer layer) {
        layers.remove(layer);
    }

    public void quit() {
        layers.clear();
    }

    public boolean isRunning() {
        return !layers.isEmpty();
    }

    /** Runs a task on the UI's thread. Any thread may call this. */
    public void later(Runnable task) {
        tasks.add(task);
    }

    /** Does slow work on a thread of its own, and hands its outcome to the UI's thread. */
    public <T> void inBackground(Supplier<T> work, Consumer<T> onResult, Consumer<RelayError> onFailure) {
        Thread thread = new Thread(() -> {
            try {
                T result = work.get();
                later(() -> onResult.accept(result));
            } catch (RuntimeException e) {
                later(() -> onFailure.accept(RelayError.from(e)));
            }
        });
        thread.setDaemon(true);
        thread.start();
    }

    public void showError(String title, RelayError error) {
        List<Line> lines = new ArrayList<>();
        error.getMessage().lines().forEach(line -> lines.add(new Line(line, Style.BAD)));
        (error.detail() + "\n" + error.hint()).strip().lines().forEach(line -> lines.add(Line.of(line)));
        new Dialog(this, title, lines).closedBy("close").open();
    }

    /** Lists a screen's keys. */
    public void showHelp(List<Action> actions) {
        List<Line> lines = new ArrayList<>(
                List.of(Line.of("%-14s%s".formatted("Up Down", "Move; also PgUp, PgDn, Home, End, j and k"))));
        actions.forEach(action ->
                lines.add(Line.of("%-14s%s".formatted(String.join(" ", action.keys()), action.help()))));
        new Dialog(this, "Keys", lines).closedBy("close").open();
    }

    /** Handles the keys and tasks that are waiting and draws the result; with none, it waits a moment. */
    public void step() throws IOException, InterruptedException {
        for (KeyStroke stroke = screen.pollInput(); stroke != null && isRunning(); stroke = screen.pollInput()) {
            if (stroke.getKeyType() == KeyType.EOF) {
                quit();
            }
            Keys.of(stroke).forEach(this::press);
        }
        stale |= screen.doResizeIfNecessary() != null;
        Runnable task = tasks.poll(stale ? 0 : KEY_POLL_MILLIS, TimeUnit.MILLISECONDS);
        for (; task != null && isRunning(); task = tasks.poll()) {
            task.run();
            stale = true;
        }
        if (stale && isRunning()) {
            draw();
            stale = false;
        }
    }

    private void press(String key) {
        if (!isRunning()) {
            return;
        }
        Layer top = layers.get(layers.size() - 1);
        Optional<Action> bound = top.actions().stream()
                .filter(action -> action.keys().contains(key))
                .findFirst();
        try {
            bound.ifPresentOrElse(action -> action.effect().run(), () -> top.onOtherKey(key));
        } catch (RuntimeException e) {
            // Ending here would take the user's unsaved work with it.
            showError("That failed", RelayError.from(e));
        }
        stale = true;
    }

    private void draw() throws IOException {
        TerminalSize size = screen.getTerminalSize();
        Frame frame = new Frame(size.getColumns(), size.getRows());
        Canvas canvas = new Canvas(frame, coloured, 0, 0, size.getColumns(), size.getRows());
        if (canvas.width() < SMALLEST.getColumns() || canvas.height() < SMALLEST.getRows()) {
            canvas.putLines(
                    Line.of("Make the window at least %dx%d.".formatted(SMALLEST.getColumns(), SMALLEST.getRows()))
                            .wrapped(canvas.width()));
        } else {
            for (Layer layer : layers) {
                frame.setCursor(null);
                layer.draw(canvas.rows(0, canvas.height() - 1));
            }
            drawKeys(
                    canvas.rows(canvas.height() - 1, 1),
                    1,
                    layers.get(layers.size() - 1).actions());
        }
        frame.copyTo(screen);
        screen.refresh();
    }

    /** Where they don't all fit, the last two stay: they are the way to help and the way out. */
    static void drawKeys(Canvas line, int margin, List<Action> actions) {
        List<Action> shown = new ArrayList<>(actions);
        shown.removeIf(action -> action.label().isEmpty());
        while (shown.size() > 2
                && shown.stream()
                                .mapToInt(action -> action.keys().get(0).length()
                                        + action.label().length()
                                        + 3)
                                .sum()
                        > line.width() + 1) {
            shown.remove(shown.size() - 3);
        }
        int x = margin;
        for (Action action : shown) {
            x = line.put(x, 0, action.keys().get(0), Style.HEADING);
            x = line.put(x + 1, 0, action.label(), Style.PLAIN) + 2;
        }
    }
}
