package sqlrelay.tui.editor;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import sqlrelay.config.edit.ConfigDocument;
import sqlrelay.config.edit.Field;
import sqlrelay.config.edit.Node;
import sqlrelay.tui.kit.Action;
import sqlrelay.tui.kit.Canvas;
import sqlrelay.tui.kit.Choices;
import sqlrelay.tui.kit.Layer;
import sqlrelay.tui.kit.Line;
import sqlrelay.tui.kit.Style;
import sqlrelay.tui.kit.Ui;

/** Fills in a new element, one question at a time. The draft is not touched until the last answer. */
final class Wizard implements Layer {
    private static final int WIDTH = 68;
    private static final int HEIGHT = 19;
    private static final int VALUE_COLUMN = 14;
    private static final int ADVICE_ROWS = 3;

    private final Ui ui;
    private final String title;
    private final Node node;
    private final Consumer<ConfigDocument> onFinish;
    /** The document before each question so far. */
    private final List<ConfigDocument> documents = new ArrayList<>();

    private List<Question> questions;
    private Entry entry;
    private Optional<Choices> choices;
    private boolean unanswered;

    Wizard(Ui ui, String title, ConfigDocument.Added added, Consumer<ConfigDocument> onFinish) {
        this.ui = ui;
        this.title = title;
        this.node = added.node();
        this.onFinish = onFinish;
        documents.add(added.document());
        ask();
    }

    private int step() {
        return documents.size() - 1;
    }

    private void ask() {
        questions = Question.about(documents.get(step()).find(node).orElseThrow());
        Question question = questions.get(step());
        List<String> words = question.field().type().choices();
        entry = new Entry(question.field(), question.suggested());
        choices = words.isEmpty() ? Optional.empty() : Optional.of(new Choices(words, question.suggested()));
        unanswered = false;
    }

    private void next() {
        Question question = questions.get(step());
        ConfigDocument before = documents.get(step());
        unanswered =
                choices.isEmpty() && question.needsAnswer() && entry.value().isEmpty();
        Optional<ConfigDocument> answered = choices.map(list -> question.field().write(before, list.chosen()))
                .or(() -> unanswered ? Optional.empty() : entry.applyTo(before));
        if (answered.isPresent() && step() + 1 == questions.size()) {
            ui.close(this);
            onFinish.accept(answered.get());
        } else if (answered.isPresent()) {
            documents.add(answered.get());
            ask();
        }
    }

    private void back() {
        if (step() == 0) {
            ui.close(this);
        } else {
            documents.remove(step());
            ask();
        }
    }

    @Override
    public List<Action> actions() {
        return List.of(
                new Action("Enter", step() + 1 == questions.size() ? "finish" : "next", this::next),
                new Action("Esc", step() == 0 ? "cancel" : "back", this::back),
                new Action("Ctrl-C", step() == 0 ? "" : "cancel", () -> ui.close(this)));
    }

    @Override
    public void onOtherKey(String key) {
        unanswered = false;
        choices.ifPresentOrElse(list -> list.onKey(key), () -> entry.onKey(key));
    }

    @Override
    public void draw(Canvas canvas) {
        Question question = questions.get(step());
        Canvas frame = canvas.centred(WIDTH, HEIGHT);
        Canvas inside = frame.box(title, true);
        frame.caption("step %d of %d".formatted(step() + 1, questions.size()), Style.ACCENT);
        inside.put(0, 0, question.topic(), Style.STRONG);
        Canvas body = inside.rows(2, inside.height() - 3 - ADVICE_ROWS);
        int needed = choices.map(Choices::size).orElse(1);
        int y = 0;
        for (int i = Math.max(0, step() - Math.max(0, body.height() - needed)); i < step(); i++, y++) {
            Field answered = questions.get(i).field();
            body.put(0, y, answered.name(), Style.FAINT);
            body.put(VALUE_COLUMN, y, answered.shown().orElse(""), Style.PLAIN);
        }
        body.put(0, y, question.field().name(), Style.HEADING);
        Canvas answer = body.area(VALUE_COLUMN, y, body.width(), needed);
        choices.ifPresentOrElse(list -> list.draw(answer), () -> entry.draw(answer));
        List<Line> advice = new ArrayList<>(
                entry.value().isEmpty() ? List.of(Line.of(question.field().help())) : entry.advice());
        if (unanswered) {
            advice.add(0, new Line("✗ a value is needed", Style.BAD));
        } else if (!question.needsAnswer()) {
            advice.add(new Line("May be left empty.", Style.FAINT));
        }
        inside.rows(inside.height() - ADVICE_ROWS, ADVICE_ROWS).putWrapped(advice);
    }
}
