package sqlrelay.daemons.backend.postgres.connection;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import sqlrelay.daemons.sharing.Mode;
import sqlrelay.daemons.sharing.Profile;

/** The SQL that gives a connection a profile. Values are raw text in the database's encoding. */
public final class SettingsSql {
    public static final String RESET_ALL = "RESET SESSION AUTHORIZATION; RESET ROLE; RESET ALL";

    /** Roles come last, since they may take away the right to make the other settings. */
    private static final List<String> ROLES = List.of("session_authorization", "role");

    /** SET would take a whole list of these for one name. */
    private static final Pattern QUOTED_LISTS = Pattern.compile("search_path|temp_tablespaces|.*_preload_libraries");

    private static final LoadingCache<Profile, String> SWITCHES = Caffeine.newBuilder()
            .weakKeys()
            .executor(Runnable::run)
            .build(profile -> profile.settings().isEmpty() ? RESET_ALL : RESET_ALL + "; " + apply(profile));

    private SettingsSql() {}

    /** Readies a connection for the relay's own queries, whatever its login's defaults. */
    public static String forOwnUse(String purpose) {
        return "SET application_name = 'sqlrelay " + purpose + "'; SET client_encoding = UTF8;"
                + " SET search_path = pg_catalog; SET standard_conforming_strings = on; SET statement_timeout = 0;"
                + " SET default_transaction_isolation = 'read committed'; SET jit = off";
    }

    public static boolean isRole(String name) {
        return ROLES.contains(name);
    }

    /** An expression for whether the session has set it. It is null for one that pg_settings doesn't list. */
    public static String isChosen(String name) {
        return ("(SELECT source OPERATOR(pg_catalog.=) 'session' FROM pg_catalog.pg_settings"
                        + " WHERE pg_catalog.lower(name) OPERATOR(pg_catalog.=) %s)")
                .formatted(Sql.literal(name));
    }

    /** One statement that makes these settings. */
    private static String apply(Profile profile) {
        return inOrder(profile).map(setting -> call(setting, false)).collect(Collectors.joining(", ", "SELECT ", ""));
    }

    /** The same inside a client's transaction, where a query would take the snapshot too early and SET does not. */
    public static List<String> applyOneByOne(Profile profile, Predicate<String> isLocal) {
        return inOrder(profile)
                .map(setting -> isSettable(setting)
                        ? "SET %s%s = %s"
                                .formatted(
                                        isLocal.test(setting.getKey()) ? "LOCAL " : "",
                                        Sql.identifier(setting.getKey()),
                                        Sql.literal(setting.getValue()))
                        : "SELECT " + call(setting, isLocal.test(setting.getKey())))
                .toList();
    }

    /** A query that takes any idle connection to this mode, all or nothing. */
    public static String switchTo(Mode mode) {
        return SWITCHES.get(mode.profile()) + (mode.readOnly() ? "; SET default_transaction_read_only = on" : "");
    }

    private static Stream<Map.Entry<String, String>> inOrder(Profile profile) {
        return profile.settings().entrySet().stream()
                .sorted(Comparator.comparingInt(setting -> ROLES.indexOf(setting.getKey())));
    }

    private static String call(Map.Entry<String, String> setting, boolean local) {
        return "pg_catalog.set_config(%s, %s, %s)"
                .formatted(Sql.literal(setting.getKey()), Sql.literal(setting.getValue()), local);
    }

    private static boolean isSettable(Map.Entry<String, String> setting) {
        return Sql.isPlain(setting.getKey())
                && Sql.isPlain(setting.getValue())
                && !QUOTED_LISTS.matcher(setting.getKey()).matches();
    }
}
