package sqlrelay.tui.kit;

import com.googlecode.lanterna.input.KeyStroke;
import com.googlecode.lanterna.input.KeyType;
import java.util.List;
import java.util.Map;

/** Names for keys: a character stands for itself, and the rest are words such as {@code Enter} or {@code Ctrl-C}. */
final class Keys {
    private static final Map<KeyType, String> NAMES = Map.ofEntries(
            Map.entry(KeyType.ArrowUp, "Up"),
            Map.entry(KeyType.ArrowDown, "Down"),
            Map.entry(KeyType.ArrowLeft, "Left"),
            Map.entry(KeyType.ArrowRight, "Right"),
            Map.entry(KeyType.PageUp, "PgUp"),
            Map.entry(KeyType.PageDown, "PgDn"),
            Map.entry(KeyType.Escape, "Esc"),
            Map.entry(KeyType.Delete, "Del"),
            Map.entry(KeyType.ReverseTab, "Shift-Tab"));

    private Keys() {}

    static List<String> of(KeyStroke stroke) {
        if (stroke.getKeyType() != KeyType.Character) {
            return List.of(
                    NAMES.getOrDefault(stroke.getKeyType(), stroke.getKeyType().name()));
        }
        char character = stroke.getCharacter();
        String name = stroke.isCtrlDown() ? "Ctrl-" + Character.toUpperCase(character) : String.valueOf(character);
        // A terminal sends Esc and a quick next key just as it sends Alt with that key.
        return stroke.isAltDown() ? List.of("Esc", name) : List.of(name);
    }
}
