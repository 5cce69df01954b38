package sqlrelay.daemons.backend.postgres.session;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.daemons.pool.Credentials;
import sqlrelay.daemons.sharing.Profile;

/**
 * Start-up settings, and what the server reports under them. A login whose settings have been seen before needs no
 * connection, so it is quick, and works while the pool is full or paused.
 */
public final class Logins {
    private static final int REMEMBERED = 1000;
    private static final int LONGEST_LABEL = 63;

    private record Key(String user, Profile settings) {}

    private final Cache<Key, Map<String, String>> reports = Caffeine.newBuilder()
            .maximumSize(REMEMBERED)
            .executor(Runnable::run)
            .build();

    /** The settings that a StartupMessage asks for. As in the server, its parameters override its {@code options}. */
    public static Profile settingsOf(Map<String, String> startup, boolean readOnly) {
        Map<String, String> settings = new HashMap<>();
        List<String> words = words(startup.getOrDefault("options", ""));
        for (int index = 0; index < words.size(); index++) {
            String word = words.get(index);
            String setting = word.equals("-c") && index + 1 < words.size()
                    ? words.get(++index)
                    : word.startsWith("-c") || word.startsWith("--") ? word.substring(2) : "";
            int equals = setting.indexOf('=');
            if (equals <= 0) {
                throw new RelayError(
                        ErrorKind.UNSUPPORTED,
                        "invalid start-up option \"%s\"".formatted(Utf8View.toText(word)),
                        "",
                        "Write each option as -c name=value.");
            }
            settings.put(
                    ExtendedMessages.lowerAscii(setting.substring(0, equals)).replace('-', '_'),
                    setting.substring(equals + 1));
        }
        startup.forEach((name, value) -> {
            if (!List.of("user", "database", "options").contains(name)) {
                settings.put(ExtendedMessages.lowerAscii(name), value);
            }
        });
        if (readOnly) {
            settings.remove("transaction_read_only");
            settings.put("default_transaction_read_only", "on");
        }
        return Profile.of(settings);
    }

    @Nullable
    Map<String, String> reportFor(@Nullable Credentials login, Profile settings) {
        Map<String, String> known = reports.getIfPresent(key(login, settings));
        String label = settings.settings().getOrDefault(Profile.APPLICATION_NAME, "");
        if (known == null || !isPlain(label) || label.equals(known.get(Profile.APPLICATION_NAME))) {
            return known;
        }
        Map<String, String> relabelled = new HashMap<>(known);
        relabelled.put(Profile.APPLICATION_NAME, label);
        return relabelled;
    }

    /** A standby may be promoted at any moment, so while one serves the sessions each login asks it. */
    public void remember(@Nullable Credentials login, Profile settings, Map<String, String> reported) {
        if (isOfStandby(reported)) {
            reports.invalidateAll();
        } else {
            reports.put(key(login, settings), reported);
        }
    }

    public static boolean isOfStandby(Map<String, String> reported) {
        return "on".equals(reported.get("in_hot_standby"));
    }

    /** The server cuts and cleans other application names, so each of those is a case of its own. */
    private static Key key(@Nullable Credentials login, Profile settings) {
        boolean plain = isPlain(settings.settings().getOrDefault(Profile.APPLICATION_NAME, ""));
        return new Key(login == null ? "" : login.user(), plain ? settings.unlabelled() : settings);
    }

    private static boolean isPlain(String label) {
        return label.length() <= LONGEST_LABEL && label.chars().allMatch(c -> c >= ' ' && c <= '~');
    }

    /** Splits at white space; a backslash takes the next character as it is. */
    private static List<String> words(String options) {
        List<String> words = new ArrayList<>();
        StringBuilder word = new StringBuilder();
        for (int index = 0; index <= options.length(); index++) {
            char next = index < options.length() ? options.charAt(index) : ' ';
            if (next == '\\' && index + 1 < options.length()) {
                word.append(options.charAt(++index));
            } else if (next > ' ') {
                word.append(next);
            } else if (!word.isEmpty()) {
                words.add(word.toString());
                word.setLength(0);
            }
        }
        return words;
    }
}
