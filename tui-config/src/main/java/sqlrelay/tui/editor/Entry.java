package sqlrelay.tui.editor;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import sqlrelay.config.edit.ConfigDocument;
import sqlrelay.config.edit.Field;
import sqlrelay.tui.kit.Canvas;
import sqlrelay.tui.kit.Line;
import sqlrelay.tui.kit.Style;
import sqlrelay.tui.kit.TextInput;

/** A field's value as it is being typed. A secret is never put back on the screen: it is typed afresh, as dots. */
final class Entry {
    private final Field field;
    private final boolean hidden;
    private final TextInput input;
    private Optional<String> refusal = Optional.empty();

    Entry(Field field, String suggested) {
        this.field = field;
        boolean masked = !field.shown().equals(field.written());
        this.hidden = masked || field.isSecret();
        this.input = new TextInput(hidden ? "" : field.written().orElse(suggested), hidden);
    }

    Field field() {
        return field;
    }

    String value() {
        return input.text();
    }

    Optional<String> fault() {
        return refusal.or(() -> field.fault(value()));
    }

    void onKey(String key) {
        refusal = Optional.empty();
        input.onKey(key);
    }

    /** The document with this value, or empty while the value has a fault. */
    Optional<ConfigDocument> applyTo(ConfigDocument document) {
        if (fault().isPresent()) {
            return Optional.empty();
        }
        try {
            return Optional.of(hidden && value().isEmpty() ? document : field.write(document, value()));
        } catch (IllegalArgumentException e) {
            refusal = Optional.of(String.valueOf(e.getMessage()));
            return Optional.empty();
        }
    }

    void draw(Canvas line) {
        input.draw(line);
    }

    /** Its fault, if it has one, and then its help. */
    List<Line> advice() {
        List<Line> lines = new ArrayList<>();
        fault().ifPresent(fault -> lines.add(new Line("✗ " + fault, Style.BAD)));
        lines.add(Line.of(field.help()));
        if (hidden && field.written().isPresent()) {
            lines.add(new Line("Type a new value, or nothing to keep the present one.", Style.FAINT));
        }
        return lines;
    }
}
