package sqlrelay.tui.kit;

import java.util.List;

/**
 * What a key does. One list of these gives a screen its dispatch, its bottom line and its help.
 *
 * @param keys names as {@link Keys} gives them; the first is the one shown
 * @param label a word for the bottom line, or empty to leave it to the help
 */
public record Action(List<String> keys, String label, String help, Runnable effect) {
    /** {@code keys} has spaces between the names. */
    public Action(String keys, String label, String help, Runnable effect) {
        this(List.of(keys.split(" ", -1)), label, help, effect);
    }

    public Action(String keys, String label, Runnable effect) {
        this(keys, label, label, effect);
    }
}
