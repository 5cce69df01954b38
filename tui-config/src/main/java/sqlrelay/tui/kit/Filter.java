package sqlrelay.tui.kit;

import java.util.List;
import java.util.Locale;

/** Words that narrow a list as they are typed. */
public final class Filter {
    private String text = "";

    public boolean isOn() {
        return !text.isBlank();
    }

    public void clear() {
        text = "";
    }

    /** Whether every word is in the row, in any letter case. */
    public boolean matches(String row) {
        String lower = row.toLowerCase(Locale.ROOT);
        return List.of(text.toLowerCase(Locale.ROOT).split(" ", -1)).stream().allMatch(lower::contains);
    }

    /** A title with this filter's words, if it has any. */
    public String titled(String title) {
        return isOn() ? title + " /" + text : title;
    }

    /** Reads the words on the line above the keys, telling {@code onChange} of each one. */
    public void ask(Ui ui, Runnable onChange) {
        TextInput input = new TextInput(text, false);
        ui.open(new Layer() {
            @Override
            public void draw(Canvas canvas) {
                Canvas line = canvas.area(2, canvas.height() - 1, canvas.width() - 4, 1);
                int x = line.put(0, 0, " Find: ", Style.HEADING);
                input.draw(line.area(x, 0, line.width(), 1));
            }

            @Override
            public List<Action> actions() {
                return List.of(
                        new Action("Enter Down", "keep", () -> ui.close(this)),
                        new Action("Esc Ctrl-C", "clear", () -> {
                            clear();
                            onChange.run();
                            ui.close(this);
                        }));
            }

            @Override
            public void onOtherKey(String key) {
                input.onKey(key);
                text = input.text();
                onChange.run();
            }
        });
    }
}
