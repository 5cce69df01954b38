package sqlrelay.tui.kit;

/** One line being typed. Its first value starts out selected, so that typing replaces it and the arrows keep it. */
public final class TextInput {
    private final StringBuilder text;
    private final boolean hidden;
    private int caret;
    private boolean selected;

    public TextInput(String initial, boolean hidden) {
        this.text = new StringBuilder(initial);
        this.hidden = hidden;
        this.caret = initial.length();
        this.selected = !initial.isEmpty();
    }

    public String text() {
        return text.toString();
    }

    public void onKey(String key) {
        int before = caret == 0 ? 0 : text.offsetByCodePoints(caret, -1);
        int after = caret == text.length() ? caret : text.offsetByCodePoints(caret, 1);
        switch (key) {
            case "Left" -> caret = before;
            case "Right" -> caret = after;
            case "Home", "Ctrl-A" -> caret = 0;
            case "End", "Ctrl-E" -> caret = text.length();
            case "Backspace" -> replace(before, caret, "");
            case "Del" -> replace(selected ? 0 : caret, after, "");
            case "Ctrl-U" -> replace(0, caret, "");
            case "Ctrl-K" -> replace(caret, text.length(), "");
            default -> {
                if (key.length() == 1) {
                    replace(selected ? 0 : caret, caret, key);
                }
            }
        }
        selected = false;
    }

    private void replace(int start, int end, String replacement) {
        text.replace(start, end, replacement);
        caret = start + replacement.length();
    }

    public void draw(Canvas line) {
        String shown = hidden ? "•".repeat(text.length()) : text();
        int start = Math.max(0, caret - line.width());
        while (start < caret && Canvas.widthOf(shown.substring(start, caret)) >= line.width()) {
            start++;
        }
        line.fill(Style.INPUT);
        line.put(0, 0, shown.substring(start), selected ? Style.SELECTED : Style.INPUT);
        line.placeCursor(Canvas.widthOf(shown.substring(start, caret)), 0);
    }
}
