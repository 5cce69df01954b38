package sqlrelay.daemons.backend.postgres.session;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import sqlrelay.daemons.backend.postgres.connection.SettingsSql;
import sqlrelay.daemons.backend.postgres.connection.Sql;
import sqlrelay.daemons.classify.Effect;
import sqlrelay.daemons.sharing.Profile;
import sqlrelay.daemons.sharing.session.Traces;

/**
 * Asks the server, between transactions, what a client's statements really left behind. So rollbacks, savepoints, failed
 * statements and functions need no imitation in the relay.
 *
 * <p>It runs in a transaction that is rolled back: it reads the settings, resets them, and reads them again to learn
 * which differ from the defaults.
 */
final class StateProbe {
    /** State that can't move to another connection. */
    enum Anchor {
        TEMPORARY_OBJECTS(
                Effect.TEMPORARY_OBJECTS,
                "temporary objects",
                "pg_depend WHERE refclassid = 'pg_namespace'::regclass AND refobjid = pg_my_temp_schema()"),
        SESSION_LOCKS(
                Effect.SESSION_LOCKS,
                "advisory lock",
                "pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()"),
        HELD_CURSORS(Effect.HELD_CURSORS, "held cursor", "pg_cursors WHERE is_holdable");

        private final Effect effect;
        final String reason;
        private final String source;

        Anchor(Effect effect, String reason, String source) {
            this.effect = effect;
            this.reason = reason;
            this.source = source;
        }
    }

    private final List<String> settings = new ArrayList<>();
    private final List<Anchor> anchors = new ArrayList<>();
    private final boolean channels;

    /** The settings that are kept even at their defaults, if the client chose those. */
    private final List<String> choosable = new ArrayList<>();

    /** @param isRouted whether the client has other servers too, which may have other defaults */
    StateProbe(Traces traces, Profile profile, Profile startup, boolean isRouted) {
        Set<String> names = new HashSet<>(traces.settings());
        if (traces.has(Effect.RESETS)) {
            names.addAll(profile.settings().keySet());
            names.addAll(startup.settings().keySet());
        }
        if (names.contains("session_authorization")) {
            names.add("role");
        }
        names.removeIf(name -> name.startsWith("transaction_") && !name.equals("transaction_timeout"));
        settings.addAll(names);
        names.removeIf(name -> !isRouted || name.contains(".") || SettingsSql.isRole(name));
        choosable.addAll(names);
        for (Anchor anchor : Anchor.values()) {
            if (traces.has(anchor.effect)) {
                anchors.add(anchor);
            }
        }
        channels = traces.has(Effect.LISTENS);
    }

    boolean isEmpty() {
        return settings.isEmpty() && anchors.isEmpty() && !channels;
    }

    /** To be followed by a ROLLBACK of its own, which must run even if this fails. */
    String sql() {
        StringJoiner sql = new StringJoiner("; ");
        sql.add("BEGIN ISOLATION LEVEL READ COMMITTED");
        StringJoiner values = new StringJoiner(", ", "SELECT ", "");
        settings.forEach(name -> values.add(Sql.hex("pg_catalog.current_setting(" + Sql.literal(name) + ", true)")));
        String defaults = values.toString();
        choosable.forEach(name -> values.add(SettingsSql.isChosen(name)));
        sql.add(values.toString()).add(SettingsSql.RESET_ALL).add(defaults);
        sql.add("SET LOCAL search_path = pg_catalog, pg_temp");
        StringJoiner held = new StringJoiner(", ", "SELECT ", "");
        anchors.forEach(anchor -> held.add("EXISTS (SELECT FROM " + anchor.source + ")"));
        sql.add(held.toString());
        if (channels) {
            sql.add("SET LOCAL client_encoding = UTF8; SELECT pg_listening_channels()");
        }
        return sql.toString();
    }

    Profile profile(Profile before, List<String[]> rows) {
        Map<String, String> after = new HashMap<>(before.settings());
        for (int index = 0; index < settings.size(); index++) {
            String name = settings.get(index);
            String value = rows.get(0)[index];
            // An application's own setting reads as empty once it has been set, but as an error on a new connection.
            boolean onlyExists = value != null
                    && value.isEmpty()
                    && name.contains(".")
                    && before.settings().containsKey(name);
            boolean isChosen =
                    choosable.contains(name) && "t".equals(rows.get(0)[settings.size() + choosable.indexOf(name)]);
            if (value == null || (value.equals(rows.get(1)[index]) && !onlyExists && !isChosen)) {
                after.remove(name);
            } else {
                after.put(name, Sql.fromHex(value));
            }
        }
        return Profile.of(after);
    }

    void updateAnchors(Set<Anchor> held, List<String[]> rows) {
        for (int index = 0; index < anchors.size(); index++) {
            if (rows.get(2)[index].equals("t")) {
                held.add(anchors.get(index));
            } else {
                held.remove(anchors.get(index));
            }
        }
    }

    boolean readsChannels() {
        return channels;
    }

    Set<String> channels(List<String[]> rows) {
        Set<String> names = new HashSet<>();
        rows.subList(3, rows.size()).forEach(row -> names.add(row[0]));
        return names;
    }
}
