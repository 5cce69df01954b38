package sqlrelay.tui.kit;

import java.util.List;
import java.util.function.IntConsumer;

/** A dialog that asks for one of a few choices, and gives its index. */
public record Menu(Ui ui, String title, Choices choices, IntConsumer onChoice) implements Layer {
    @Override
    public void draw(Canvas canvas) {
        choices.draw(canvas.centred(Math.max(32, title.length() + 4), choices.size() + 2)
                .box(title, true));
    }

    @Override
    public List<Action> actions() {
        return List.of(
                new Action("Enter", "choose", () -> {
                    ui.close(this);
                    onChoice.accept(choices.index());
                }),
                new Action("Esc Ctrl-C", "cancel", () -> ui.close(this)));
    }

    @Override
    public void onOtherKey(String key) {
        choices.onKey(key);
    }
}
