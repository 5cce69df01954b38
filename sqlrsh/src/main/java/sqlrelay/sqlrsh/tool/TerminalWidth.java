package sqlrelay.sqlrsh.tool;

import java.util.function.IntUnaryOperator;
import org.jline.utils.WCWidth;

/** A code point's width in terminal cells. JLine's tables are loaded only once text outside ASCII is measured. */
public final class TerminalWidth implements IntUnaryOperator {
    @Override
    public int applyAsInt(int codePoint) {
        return Math.max(0, WCWidth.wcwidth(codePoint));
    }
}
