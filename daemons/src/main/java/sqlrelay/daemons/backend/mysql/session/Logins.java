package sqlrelay.daemons.backend.mysql.session;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import sqlrelay.config.ConnectString;
import sqlrelay.config.InstanceConfig;
import sqlrelay.config.Settings;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.daemons.backend.mysql.connection.MyEndpoint;
import sqlrelay.daemons.backend.mysql.connection.MySettings;
import sqlrelay.daemons.backend.mysql.connection.ServerDefaults;
import sqlrelay.daemons.backend.mysql.connection.ServerDefaults.Collation;
import sqlrelay.daemons.database.DriverTargets;
import sqlrelay.daemons.mywire.MyLink.Startup;
import sqlrelay.daemons.mywire.MyProtocol;
import sqlrelay.daemons.pool.Credentials;
import sqlrelay.daemons.sharing.Profile;

/** The settings that a login starts with, and which logins the server has lately accepted. */
public final class Logins {
    private static final Set<String> WIDE_CHARSETS = Set.of("ucs2", "utf16", "utf16le", "utf32");

    private record Key(@Nullable Credentials login, Profile settings) {}

    private final Supplier<InstanceConfig> config;
    private final Cache<Key, Boolean> accepted = Caffeine.newBuilder()
            .maximumSize(1000)
            .expireAfterWrite(Duration.ofMinutes(1))
            .executor(Runnable::run)
            .build();
    private volatile @Nullable ServerDefaults defaults;

    public Logins(Supplier<InstanceConfig> config) {
        this.config = config;
    }

    /** Null until a server has answered. */
    public @Nullable ServerDefaults defaults() {
        return defaults;
    }

    public void setDefaults(ServerDefaults latest) {
        defaults = latest;
    }

    /** The instance's level as the server spells it, or empty. It throws if there is no such level. */
    public static String isolationLevel(InstanceConfig instance) {
        String given = instance.get(Settings.ISOLATION_LEVEL);
        return given.isBlank()
                ? ""
                : MySettings.isolationLevel(given, ErrorKind.CONFIGURATION).replace(' ', '-');
    }

    /** Whatever decides how texts are read is stated even if it is the default, so that the relay always knows it. */
    Profile profileOf(Startup startup, ServerDefaults server, boolean readOnly) {
        InstanceConfig instance = config.get();
        ConnectString keys = instance.servers().get(0).connectString();
        Collation collation = collationOf(startup, server);
        String sqlMode = server.globals().sqlMode();
        if (startup.has(MyProtocol.CLIENT_IGNORE_SPACE) && !sqlMode.contains("IGNORE_SPACE")) {
            sqlMode = sqlMode.isEmpty() ? "IGNORE_SPACE" : "IGNORE_SPACE," + sqlMode;
        }
        Map<String, String> settings = new HashMap<>();
        settings.put(MySettings.SQL_MODE, MySettings.literal(sqlMode));
        settings.put(
                MySettings.AUTOCOMMIT,
                startup.collation() == 0 ? "1" : server.globals().autocommit());
        settings.put(MySettings.CLIENT_CHARSET, MySettings.literal(collation.charset()));
        settings.put(MySettings.RESULTS_CHARSET, MySettings.results(collation));
        settings.put(MySettings.COLLATION, MySettings.literal(collation.name()));
        if (readOnly) {
            settings.put(server.server().readOnlyName(), "1");
        }
        String isolation = isolationLevel(instance);
        if (!isolation.isEmpty()) {
            settings.put(server.server().isolationName(), MySettings.literal(isolation));
        }
        Duration timeout = DriverTargets.duration(keys, "querytimeout");
        if (!timeout.isZero() && server.server().isMariaDb()) {
            settings.put("max_statement_time", Long.toString(timeout.toSeconds()));
        } else if (!timeout.isZero()) {
            settings.put("max_execution_time", Long.toString(timeout.toMillis()));
        }
        String database = inUtf8(startup.database(), collation.charset());
        boolean isDefault = instance.servers().stream()
                .allMatch(
                        each -> new MyEndpoint(each.connectString()).database().equals(database));
        if (!database.isEmpty() && !isDefault) {
            settings.put(MySettings.DATABASE, database);
        }
        return Profile.of(settings);
    }

    /** Only the database and the password can be wrong, and the connect string's are known to be right. */
    boolean isAccepted(@Nullable Credentials login, Profile settings) {
        return (login == null && !settings.settings().containsKey(MySettings.DATABASE))
                || accepted.getIfPresent(new Key(login, settings)) != null;
    }

    void remember(@Nullable Credentials login, Profile settings) {
        accepted.put(new Key(login, settings), true);
    }

    /** The profile's value for a character set of results that the server describes by this collation. */
    String resultsOf(String charset, int collation) {
        ServerDefaults server = defaults;
        Collation known = server == null ? null : server.collations().get(collation);
        return MySettings.results(
                known != null && known.charset().equals(charset) ? known : new Collation(collation, charset, "", true));
    }

    /** A database may have been dropped. */
    void forgetAccepted() {
        accepted.invalidateAll();
    }

    /** As in the server, a number that it doesn't know, or can't read SQL in, gives its own default. */
    private static Collation collationOf(Startup startup, ServerDefaults server) {
        Collation asked = server.collations().get(startup.collation());
        if (asked != null && !WIDE_CHARSETS.contains(asked.charset())) {
            return asked;
        }
        return server.collations().values().stream()
                .filter(each -> startup.collation() == 0
                        ? each.isDefault() && each.charset().equals("utf8mb4")
                        : each.name().equals(server.globals().collation()))
                .findAny()
                .orElse(MySettings.UTF8);
    }

    private static String inUtf8(String raw, String charset) {
        String name = charset.equals("latin1") ? "windows-1252" : charset;
        return charset.startsWith("utf8") || !Charset.isSupported(name)
                ? raw
                : Utf8View.of(new String(raw.getBytes(StandardCharsets.ISO_8859_1), Charset.forName(name)));
    }
}
