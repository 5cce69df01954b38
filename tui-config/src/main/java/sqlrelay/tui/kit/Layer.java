package sqlrelay.tui.kit;

import java.util.List;

/** A screen, or a dialog above one. The top layer gets the keys. */
public interface Layer {
    /** Draws on the whole screen but for its bottom line. */
    void draw(Canvas canvas);

    List<Action> actions();

    /** A key that none of the actions has. */
    default void onOtherKey(String key) {}
}
