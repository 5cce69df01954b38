package sqlrelay.daemons.backend.postgres.connection;

import com.github.benmanes.caffeine.cache.Interner;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The settings, roles included, in which a session differs from a new connection. Equal profiles are one object. */
public final class Profile {
    public static final String APPLICATION_NAME = "application_name";
    public static final String RESET_ALL = "RESET SESSION AUTHORIZATION; RESET ROLE; RESET ALL";

    /** Roles come last, since they may take away the right to make the other settings. */
    private static final Comparator<String> ORDER = Comparator.<String>comparingInt(name -> switch (name) {
                case "session_authorization" -> 1;
                case "role" -> 2;
                default -> 0;
            })
            .thenComparing(Comparator.naturalOrder());

    private static final Interner<Profile> INTERNER = Interner.newWeakInterner();
    public static final Profile DEFAULT = of(Map.of());

    private final SortedMap<String, String> settings;
    private final int hash;
    private @Nullable Profile unlabelled;
    private @Nullable String switchSql;
    private @Nullable String readOnlySwitchSql;

    private Profile(SortedMap<String, String> settings) {
        this.settings = Collections.unmodifiableSortedMap(settings);
        this.hash = settings.hashCode();
    }

    /** Names are in lower case; values are raw text in the database's encoding. */
    public static Profile of(Map<String, String> settings) {
        SortedMap<String, String> sorted = new TreeMap<>(ORDER);
        sorted.putAll(settings);
        return INTERNER.intern(new Profile(sorted));
    }

    public Map<String, String> settings() {
        return settings;
    }

    public Profile only(Predicate<String> names) {
        Map<String, String> kept = new HashMap<>(settings);
        kept.keySet().removeIf(names.negate());
        return of(kept);
    }

    /** This profile without its application name, which changes no answer. */
    public Profile unlabelled() {
        if (unlabelled == null) {
            unlabelled = only(name -> !name.equals(APPLICATION_NAME));
        }
        return unlabelled;
    }

    /** One statement that makes these settings. */
    public String applySql() {
        return settings.entrySet().stream()
                .map(setting -> "pg_catalog.set_config(%s, %s, false)"
                        .formatted(Sql.literal(setting.getKey()), Sql.literal(setting.getValue())))
                .collect(Collectors.joining(", ", "SELECT ", ""));
    }

    /** A query that takes any idle connection to this profile, all or nothing. */
    String switchSql(boolean readOnly) {
        if (switchSql == null || readOnlySwitchSql == null) {
            String sql = settings.isEmpty() ? RESET_ALL : RESET_ALL + "; " + applySql();
            String readOnlySql = sql + "; SET default_transaction_read_only = on";
            switchSql = sql;
            readOnlySwitchSql = readOnlySql;
            return readOnly ? readOnlySql : sql;
        }
        return readOnly ? readOnlySwitchSql : switchSql;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return this == other
                || (other instanceof Profile profile && hash == profile.hash && settings.equals(profile.settings));
    }

    @Override
    public int hashCode() {
        return hash;
    }
}
