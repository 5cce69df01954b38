package sqlrelay.tui.kit;

import java.util.List;

/** A short list to pick from, with the arrows or by typing an entry's first letters. */
public final class Choices {
    private final List<String> entries;
    private final Cursor cursor = new Cursor();
    private String typed = "";

    public Choices(List<String> entries, String initial) {
        this.entries = entries;
        cursor.select(entries.indexOf(initial));
    }

    public int index() {
        return cursor.index(entries.size());
    }

    public String chosen() {
        return entries.get(index());
    }

    public int size() {
        return entries.size();
    }

    public void onKey(String key) {
        if (key.length() > 1) {
            typed = "";
            cursor.move(key, entries.size());
            return;
        }
        typed = entries.stream().anyMatch(entry -> entry.startsWith(typed + key)) ? typed + key : key;
        entries.stream()
                .filter(entry -> entry.startsWith(typed))
                .findFirst()
                .ifPresent(entry -> cursor.select(entries.indexOf(entry)));
    }

    public void draw(Canvas area) {
        int first = cursor.first(entries.size(), area.height());
        for (int i = first; i < entries.size(); i++) {
            boolean selected = i == index();
            area.put(
                    0,
                    i - first,
                    (selected ? "› " : "  ") + entries.get(i) + " ",
                    selected ? Style.SELECTED : Style.PLAIN);
        }
        if (first + area.height() < entries.size()) {
            area.putRight(area.height() - 1, "↓ more", Style.FAINT);
        }
    }
}
