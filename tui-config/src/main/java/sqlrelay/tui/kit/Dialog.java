package sqlrelay.tui.kit;

import java.util.ArrayList;
import java.util.List;

/** Text to read, which scrolls, and keys that answer it. */
public final class Dialog implements Layer {
    private final Ui ui;
    private final String title;
    private final List<Line> lines;
    private final List<Action> answers = new ArrayList<>();
    private final Cursor scroll = new Cursor();
    private List<Line> wrapped = List.of();
    private int wrappedFor;
    private int boxWidth;
    private int positions = 1;

    public Dialog(Ui ui, String title, List<Line> lines) {
        this.ui = ui;
        this.title = title;
        this.lines = lines;
    }

    /** Asks before something that can't be taken back. Only {@code y} goes ahead. */
    public static void confirm(Ui ui, String question, String consequence, Runnable effect) {
        new Dialog(ui, question, List.of(Line.of(consequence)))
                .answer("y", "yes", effect)
                .answer("n Esc Ctrl-C", "no", () -> {})
                .open();
    }

    public Dialog answer(String keys, String label, Runnable effect) {
        answers.add(new Action(keys, label, () -> {
            ui.close(this);
            effect.run();
        }));
        return this;
    }

    /** Adds the answer that does nothing. */
    public Dialog closedBy(String label) {
        return answer(answers.isEmpty() ? "Esc Enter q Ctrl-C" : "Esc Ctrl-C", label, () -> {});
    }

    public void open() {
        ui.open(this);
    }

    @Override
    public void draw(Canvas canvas) {
        if (wrappedFor != canvas.width()) {
            int widest = lines.stream()
                    .mapToInt(line -> Canvas.widthOf(line.text()))
                    .max()
                    .orElse(0);
            int limit = lines.size() == 1 ? Math.min(64, canvas.width()) : canvas.width();
            boxWidth = Math.min(limit, Math.max(Math.max(40, title.length() + 4), widest + 4));
            wrapped = lines.stream()
                    .flatMap(line -> line.wrapped(boxWidth - 4).stream())
                    .toList();
            wrappedFor = canvas.width();
        }
        Canvas frame = canvas.centred(boxWidth, wrapped.size() + 4);
        Canvas inside = frame.box(title, true);
        Canvas text = inside.rows(0, inside.height() - 2);
        positions = Math.max(1, wrapped.size() - text.height() + 1);
        int first = scroll.index(positions);
        text.putLines(wrapped.subList(first, wrapped.size()));
        Ui.drawKeys(inside.rows(inside.height() - 1, 1), 0, answers);
        if (positions > 1) {
            frame.caption("↑↓ %d-%d of %d".formatted(first + 1, first + text.height(), wrapped.size()), Style.ACCENT);
        }
    }

    @Override
    public List<Action> actions() {
        return answers;
    }

    @Override
    public void onOtherKey(String key) {
        scroll.move(key, positions);
    }
}
