package sqlrelay.relayctl.init;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import sqlrelay.config.ConfigFiles;
import sqlrelay.config.xml.XmlDocument;
import sqlrelay.config.xml.XmlException;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;

/** Reads the lines of another pooler's file. */
final class ForeignFile {
    private static final int MOST_FILES = 100;
    private static final Pattern INCLUDE =
            Pattern.compile("(?i)%include\\s+(.+)|include\\s*=?\\s*'([^']+)'\\s*(?:#.*)?");

    /** A line that is neither blank nor a comment, without the white space around it. */
    record Line(Path file, int number, String text) {
        String place() {
            return file + ":" + number;
        }

        /** The text goes unquoted, since it may hold a password. */
        RelayError fault(String expected) {
            return new RelayError(ErrorKind.CONFIGURATION, place() + ": expected " + expected);
        }
    }

    private final List<Line> lines = new ArrayList<>();
    private int files;

    private ForeignFile() {}

    /** The lines, with those of included files in their places. */
    static List<Line> read(Path file) {
        ForeignFile reader = new ForeignFile();
        reader.add(file);
        return reader.lines;
    }

    /** The text without the quotes around it, if it has them, and with doubled ones made single. */
    static String unquote(String text, char quote) {
        String mark = String.valueOf(quote);
        return text.startsWith(mark) ? text.substring(1, text.length() - 1).replace(mark + mark, mark) : text;
    }

    private void add(Path file) {
        List<String> texts = textOf(file).replace("\uFEFF", "").lines().toList();
        for (int i = 0; i < texts.size(); i++) {
            Line line = new Line(file, i + 1, texts.get(i).strip());
            Matcher include = INCLUDE.matcher(line.text());
            if (line.text().indexOf('\0') >= 0) {
                throw line.fault("text, but found a NUL byte; save the file as UTF-8");
            } else if (include.matches()) {
                if (++files > MOST_FILES) {
                    throw line.fault("at most " + MOST_FILES + " included files; does one include itself?");
                }
                add(file.resolveSibling(include.group(include.group(1) != null ? 1 : 2)));
            } else if (!line.text().isEmpty() && "#;".indexOf(line.text().charAt(0)) < 0) {
                lines.add(line);
            }
        }
    }

    private static String textOf(Path file) {
        try {
            return XmlDocument.decode(ConfigFiles.read(file));
        } catch (IOException e) {
            throw new RelayError(ErrorKind.CONFIGURATION, "can't read " + file + ": " + ConfigFiles.reason(e));
        } catch (XmlException e) {
            throw new RelayError(ErrorKind.CONFIGURATION, "can't read " + file + ": it is not UTF-8 text");
        }
    }
}
