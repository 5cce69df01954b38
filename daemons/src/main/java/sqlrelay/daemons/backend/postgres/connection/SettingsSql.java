package sqlrelay.daemons.backend.postgres.connection;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import sqlrelay.daemons.sharing.Mode;
import sqlrelay.daemons.sharing.Profile;

/** The SQL that gives a connection a profile. Values are raw text in the database's encoding. */
public final class SettingsSql {
    public static final String RESET_ALL = "RESET SESSION AUTHORIZATION; RESET ROLE; RESET ALL";

    /** Roles come last, since they may take away the right to make the other settings. */
    private static final List<String> ROLES = List.of("session_authorization", "role");

    private static final LoadingCache<Profile, String> SWITCHES = Caffeine.newBuilder()
            .weakKeys()
            .executor(Runnable::run)
            .build(profile -> profile.settings().isEmpty() ? RESET_ALL : RESET_ALL + "; " + apply(profile));

    private SettingsSql() {}

    public static boolean isRole(String name) {
        return ROLES.contains(name);
    }

    /** One statement that makes these settings. */
    public static String apply(Profile profile) {
        return profile.settings().entrySet().stream()
                .sorted(Comparator.comparingInt(setting -> ROLES.indexOf(setting.getKey())))
                .map(setting -> "pg_catalog.set_config(%s, %s, false)"
                        .formatted(Sql.literal(setting.getKey()), Sql.literal(setting.getValue())))
                .collect(Collectors.joining(", ", "SELECT ", ""));
    }

    /** A query that takes any idle connection to this mode, all or nothing. */
    static String switchTo(Mode mode) {
        return SWITCHES.get(mode.profile()) + (mode.readOnly() ? "; SET default_transaction_read_only = on" : "");
    }
}
