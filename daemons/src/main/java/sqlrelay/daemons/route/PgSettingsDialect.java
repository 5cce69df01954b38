package sqlrelay.daemons.route;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.backend.postgres.connection.SettingsSql;
import sqlrelay.daemons.backend.postgres.connection.Sql;
import sqlrelay.daemons.session.Row;
import sqlrelay.daemons.sharing.Profile;

final class PgSettingsDialect implements SettingsDialect {
    @Override
    public boolean rollsBack() {
        return true;
    }

    @Override
    public List<String> affected(List<String> names) {
        List<String> all = new ArrayList<>(names);
        all.removeIf(name -> name.matches("transaction_(isolation|read_only|deferrable)|seed"));
        if (all.contains("session_authorization")) {
            all.add("role");
        }
        return all;
    }

    @Override
    public String read(List<String> names, Leg source) {
        Set<String> given = source.loginSettings();
        return names.stream()
                .map(name -> valueOf(name, given.contains(name)))
                .collect(Collectors.joining(", ", "SELECT ", ""));
    }

    @Override
    public List<String> values(List<String> names, Row row, Destination source) {
        return IntStream.range(0, names.size())
                .mapToObj(index -> valueIn(names.get(index), row.text(index)))
                .toList();
    }

    @Override
    public List<String> apply(Map<String, String> values, Set<String> local, Destination target) {
        List<String> statements = new ArrayList<>();
        Map<String, String> chosen = new HashMap<>(values);
        values.forEach((name, value) -> {
            if (chosen.remove(name, DEFAULT)) {
                statements.add((local.contains(name) ? "SET LOCAL %s TO DEFAULT" : "RESET %s")
                        .formatted(Sql.identifier(name)));
            }
        });
        statements.addAll(SettingsSql.applyOneByOne(Profile.of(chosen), local::contains));
        return List.of(String.join("; ", statements));
    }

    /** An application's setting that was only local is unknown to the pool's other connections, yet must be taken back. */
    private static String valueIn(String name, @Nullable String hex) {
        if (hex == null) {
            return name.contains(".") ? DEFAULT : UNKNOWN;
        }
        return hex.equals("-") ? DEFAULT : Sql.fromHex(hex);
    }

    /**
     * Roles and an application's own settings are not listed, and have no default but the same everywhere. One that the login
     * gave is at the server's default only because the client chose that.
     */
    private static String valueOf(String name, boolean isGiven) {
        String value = Sql.hex("pg_catalog.current_setting(" + Sql.literal(name) + ", true)");
        return isGiven || name.contains(".") || SettingsSql.isRole(name)
                ? value
                : "CASE WHEN NOT %s THEN '-' ELSE %s END".formatted(SettingsSql.isChosen(name), value);
    }
}
