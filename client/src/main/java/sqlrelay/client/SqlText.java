package sqlrelay.client;

import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;

/** What the client itself does with SQL before sending it. */
final class SqlText {
    private static final Pattern SUBSTITUTION = Pattern.compile("\\$\\(([^()]+)\\)");

    private SqlText() {}

    static String read(Path file) {
        String why;
        try {
            String text = Files.readString(file);
            if (text.indexOf('\0') < 0) {
                return text.startsWith("\uFEFF") ? text.substring(1) : text;
            }
            why = "it holds NUL bytes, as UTF-16 does";
        } catch (CharacterCodingException notUtf8) {
            why = "it is not UTF-8";
        } catch (IOException failure) {
            why = failure.toString();
        }
        throw new RelayError(
                ErrorKind.INVALID_INPUT, "could not read the query in " + file, why, "Give a readable file in UTF-8.");
    }

    /** Replaces each known {@code $(name)}, in one pass, so that a value is never searched itself. */
    static String substitute(String sql, Map<String, String> values) {
        return SUBSTITUTION
                .matcher(sql)
                .replaceAll(match -> Matcher.quoteReplacement(values.getOrDefault(match.group(1), match.group())));
    }
}
