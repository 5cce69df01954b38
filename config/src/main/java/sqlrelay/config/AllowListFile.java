package sqlrelay.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;

/** The allow-list's file: a version line, then statements, one a line, under the names of their users in brackets. */
public final class AllowListFile {
    public static final int MOST_BYTES = 16 << 20;

    private static final String VERSION = "version 1";
    private static final String HEAD = """
            # The statements that SQL Relay allows, one a line, under [user] or, for everyone, [*].
            %s
            """.formatted(VERSION);

    public record Entry(String user, String sql) {}

    private AllowListFile() {}

    /** Throws an error that names the file and the fault. Learning may start from no file, or an empty one. */
    public static List<Entry> read(Path file, boolean mayBeMissing) {
        try {
            if (Files.size(file) > MOST_BYTES) {
                throw fault(file + " is larger than " + (MOST_BYTES >> 20) + " MB", "Remove what is not needed.");
            }
            return parse(Files.readString(file, UTF_8), file);
        } catch (NoSuchFileException e) {
            if (mayBeMissing && Files.isDirectory(file.toAbsolutePath().resolveSibling("."))) {
                return List.of();
            }
            throw fault(file + " does not exist", "Make its folder, and let allowlist=\"learn\" write it.");
        } catch (CharacterCodingException e) {
            throw notUtf8(file);
        } catch (IOException e) {
            throw fault(file + " can't be read: " + e, "Check the path and its permissions.");
        }
    }

    /** Adds all or none to the end, so that what a person wrote stays as it is. */
    public static void append(Path file, List<Entry> entries) throws IOException {
        boolean isNew =
                !Files.exists(file) || Files.readString(file, UTF_8).lines().allMatch(line -> isBlank(clean(line)));
        StringBuilder text = new StringBuilder(Files.exists(file) ? "\n" : "").append(isNew ? HEAD : "");
        String user = null;
        for (Entry entry : entries) {
            if (!entry.user.equals(user)) {
                user = entry.user;
                text.append('[').append(user).append("]\n");
            }
            text.append(entry.sql).append('\n');
        }
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.APPEND)) {
            long sizeBefore = channel.size();
            try {
                Channels.newOutputStream(channel).write(text.toString().getBytes(UTF_8));
            } catch (IOException diskFull) {
                channel.truncate(sizeBefore); // A statement that was cut off before its WHERE would be allowed so.
                throw diskFull;
            }
        }
    }

    /** Whether the entry would be read back as it is. */
    public static boolean canHold(Entry entry) {
        return !entry.user.equals(Restrictions.EVERYONE)
                && entry.user.equals(clean(entry.user))
                && (entry.user + entry.sql).chars().noneMatch(c -> c < ' ')
                && entry.sql.equals(clean(entry.sql))
                && !isBlank(entry.sql)
                && !entry.sql.startsWith("[");
    }

    private static List<Entry> parse(String text, Path file) {
        if (text.indexOf('\0') >= 0) {
            throw notUtf8(file);
        }
        List<Entry> entries = new ArrayList<>();
        String user = null;
        int number = 0;
        for (String line : text.lines().map(AllowListFile::clean).toList()) {
            number++;
            if (isBlank(line)) {
                continue;
            }
            if (user == null) {
                requireVersion(line, file + ":" + number);
                user = Restrictions.EVERYONE;
            } else if (!line.startsWith("[")) {
                entries.add(new Entry(user, line));
            } else if (line.endsWith("]")) {
                user = clean(line.substring(1, line.length() - 1));
            } else {
                // What follows would otherwise be granted to the user before.
                throw fault(file + ":" + number + " has an unclosed [", "Write [user] on a line of its own.");
            }
        }
        return entries;
    }

    private static void requireVersion(String line, String place) {
        String words = line.toLowerCase(Locale.ROOT).replaceAll("\\s+", " ");
        if (!words.equals(VERSION)) {
            throw words.matches("version \\d+")
                    ? fault(place + " has " + words + ", which this relay can't read", "Upgrade the relay.")
                    : fault(place + " is not a version line", "Begin the file with the line \"" + VERSION + "\".");
        }
    }

    private static String clean(String line) {
        return (line.startsWith("\uFEFF") ? line.substring(1) : line)
                .replace('\u00A0', ' ')
                .strip();
    }

    private static boolean isBlank(String line) {
        return line.isEmpty() || line.startsWith("#");
    }

    private static RelayError notUtf8(Path file) {
        return fault(file + " is not in UTF-8", "Save it in that encoding.");
    }

    private static RelayError fault(String what, String nextStep) {
        return new RelayError(ErrorKind.CONFIGURATION, "the allow-list " + what, "", nextStep);
    }
}
