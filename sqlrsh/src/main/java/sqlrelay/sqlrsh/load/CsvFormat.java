package sqlrelay.sqlrsh.load;

import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;

/**
 * How a CSV file is written.
 *
 * @param nullText what stands for NULL when it is not in quotes
 */
public record CsvFormat(Charset encoding, char separator, String nullText, BlankRows blankRows) {
    /** What {@link sqlrelay.sqlrsh.format.Format#CSV} writes. */
    public static final CsvFormat EXACT = new CsvFormat(StandardCharsets.UTF_8, ',', "", BlankRows.LOAD);

    /** What to do with a row of empty cells. It may be a row of NULLs, or what a spreadsheet left below the data. */
    public enum BlankRows {
        REFUSE,
        SKIP,
        LOAD
    }
}
