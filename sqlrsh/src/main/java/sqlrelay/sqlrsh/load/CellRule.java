package sqlrelay.sqlrsh.load;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.HexFormat;
import sqlrelay.client.BulkLoader;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;

/** Turns one column's cells into values. NULL never reaches it. */
public interface CellRule {
    /** The text as it is. */
    CellRule TEXT = (bytes, offset, length, load) -> load.add(bytes, offset, length);

    /** Bytes written as {@code \x} and hexadecimal digits. */
    CellRule HEX = (bytes, offset, length, load) -> {
        String text = new String(bytes, offset, length, ISO_8859_1);
        try {
            if (text.startsWith("\\x")) {
                load.add(HexFormat.of().parseHex(text, 2, length));
                return;
            }
        } catch (IllegalArgumentException notHex) {
            // Reported below.
        }
        throw new RelayError(
                ErrorKind.INVALID_INPUT, "the value is not binary data", "", "Write it in hexadecimal, as in \\x01ff.");
    };

    /** Adds exactly one value for this UTF-8 text, or throws a {@link RelayError}, to which the loader adds the place. */
    void add(byte[] bytes, int offset, int length, BulkLoader load);
}
