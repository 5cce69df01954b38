package sqlrelay.sqlrsh.shell;

import org.jspecify.annotations.Nullable;
import sqlrelay.sqlrsh.format.Format;
import sqlrelay.sqlrsh.format.Style;
import sqlrelay.sqlrsh.tool.TerminalWidth;

/** The settings that decide how results look. */
final class Appearance {
    enum Vertical {
        ON,
        OFF,
        AUTO
    }

    @Nullable
    Format chosenFormat;

    @Nullable
    String chosenNullText;

    Vertical vertical = Vertical.AUTO;
    boolean headers = true;
    boolean divider = true;
    boolean stats = true;
    boolean timing;
    boolean pager = true;
    boolean typedJson = true;

    /** Scripts written for SQL Relay's own shell turn the headers off, and then expect bare values. */
    Format format() {
        Format format = chosenFormat != null ? chosenFormat : headers ? Format.ALIGNED : Format.PLAIN;
        return vertical == Vertical.ON && format.isForPeople() ? Format.VERTICAL : format;
    }

    Style style() {
        return new Style()
                .header(headers)
                .divider(divider)
                .numbersAsText(!typedJson)
                .nullText(chosenNullText != null ? chosenNullText : format() == Format.PLAIN ? "" : "NULL")
                .characterWidth(new TerminalWidth());
    }
}
