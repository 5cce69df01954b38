package sqlrelay.sqlrsh.format;

import java.util.function.IntUnaryOperator;

/** The choices that go with a {@link Format}. Each setter returns this. */
public final class Style {
    boolean header = true;
    boolean divider = true;
    boolean terminal;
    boolean colour;
    boolean numbersAsText;
    char separator = ',';
    int verticalBeyond = Integer.MAX_VALUE;
    String nullText = "NULL";
    IntUnaryOperator characterWidth = new OneCell();

    public Style header(boolean wanted) {
        header = wanted;
        return this;
    }

    /** Whether a rule follows a table's header. */
    public Style divider(boolean wanted) {
        divider = wanted;
        return this;
    }

    /** Whether the text goes to a terminal, so that control characters must be spelled out in every format. */
    public Style terminal(boolean isTerminal) {
        terminal = isTerminal;
        return this;
    }

    public Style colour(boolean wanted) {
        colour = wanted;
        return this;
    }

    /** Whether JSON has strings in the place of numbers and booleans. */
    public Style numbersAsText(boolean wanted) {
        numbersAsText = wanted;
        return this;
    }

    /** The ASCII character between the values of the CSV formats. */
    public Style separator(char character) {
        separator = character;
        return this;
    }

    /** The width above which a table is written vertically. */
    public Style verticalBeyond(int width) {
        verticalBeyond = width;
        return this;
    }

    /** What stands for NULL in the formats meant for reading. */
    public Style nullText(String text) {
        nullText = text;
        return this;
    }

    /** How many terminal cells a code point outside ASCII takes. */
    public Style characterWidth(IntUnaryOperator width) {
        characterWidth = width;
        return this;
    }

    /** Not a lambda, since a process's first one costs tens of milliseconds. */
    private static final class OneCell implements IntUnaryOperator {
        @Override
        public int applyAsInt(int codePoint) {
            return 1;
        }
    }
}
