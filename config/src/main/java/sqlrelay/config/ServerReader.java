package sqlrelay.config;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import sqlrelay.config.Problem.Severity;

/** Turns an instance's {@code <connection>} elements into servers. */
record ServerReader(Section instance, Secrets secrets, Problems problems) {
    List<ServerConfig> read() {
        List<Section> connections = instance.children(Elements.CONNECTION);
        if (connections.isEmpty() && instance.get(Settings.DBASE) != Dbase.ROUTER) {
            problems.error(
                    instance.place(), "the instance has no database; add <connections><connection string=\"...\"/>");
        }
        Set<String> written = connections.stream()
                .map(connection -> connection.get(Settings.CONNECTION_ID))
                .collect(Collectors.toSet());
        Set<String> taken = new HashSet<>();
        List<ServerConfig> servers = new ArrayList<>();
        for (Section connection : connections) {
            Optional<String> given = connection.find(Settings.CONNECTION_ID);
            String wanted = given.orElse(instance.get(Settings.ID) + "-" + servers.size());
            String id = wanted;
            // A made-up id must not take one that a later element asks for.
            for (int n = 2; (written.contains(id) && !given.equals(Optional.of(id))) || !taken.add(id); n++) {
                id = wanted + "-" + n;
            }
            if (given.isPresent() && !id.equals(wanted)) {
                problems.add(
                        Severity.NOTE,
                        connection.place(Settings.CONNECTION_ID),
                        "connectionid " + Names.quoted(wanted) + " is repeated; this server is called " + id);
            }
            servers.add(new ServerConfig(id, connectString(connection), metric(connection), connection));
        }
        servers.addAll(RouterRules.routesAsServers(instance, secrets, problems));
        return servers;
    }

    private int metric(Section connection) {
        if (connection.get(Settings.METRIC) < 1) {
            problems.warning(connection.place(Settings.METRIC), "metric is below 1, so 1 is used");
        }
        return Math.max(1, connection.get(Settings.METRIC));
    }

    private ConnectString connectString(Section connection) {
        Place place = connection.place(Settings.STRING);
        ConnectString string = connection.get(Settings.STRING);
        if (!instance.isFaulty(Settings.DBASE) && !connection.isFaulty(Settings.STRING)) {
            string = withKnownKeys(string, place);
        }
        try {
            Optional<String> password = secrets.fetch(string.get("password"), string.get("passwordenv"));
            Optional<String> encryptionId = connection.find(Settings.CONNECTION_ENCRYPTION);
            if (password.isPresent()) {
                String clear = encryptionId
                        .map(id -> secrets.decipher(password.get(), id))
                        .orElse(password.get());
                return string.without("passwordenv").with("password", clear);
            }
        } catch (IllegalArgumentException e) {
            problems.error(place, String.valueOf(e.getMessage()));
        }
        return string;
    }

    private ConnectString withKnownKeys(ConnectString written, Place place) {
        Dbase dbase = instance.get(Settings.DBASE);
        ConnectString string = written;
        int part = 0;
        for (Map.Entry<String, String> pair : written.asMap().entrySet()) {
            part++;
            Optional<ConnectKey> key = ConnectKey.find(dbase, pair.getKey());
            if (key.isPresent()) {
                check(key.get(), pair.getValue(), place);
                if (!key.get().name().equals(pair.getKey())) {
                    string = string.without(pair.getKey()).with(key.get().name(), pair.getValue());
                }
            } else if (dbase != Dbase.JDBC) {
                // The key goes unnamed: after a stray semicolon it is the rest of a password.
                List<String> names =
                        ConnectKey.of(dbase).stream().map(ConnectKey::name).toList();
                problems.warning(
                        place,
                        "part %d of the connect string is not a key for %s, and is ignored%s"
                                .formatted(part, dbase, Names.suggestion(pair.getKey(), names)));
            }
        }
        String needed = dbase == Dbase.JDBC ? "url" : "db";
        if ((dbase == Dbase.JDBC || dbase == Dbase.SQLITE) && string.get(needed).isEmpty()) {
            problems.error(place, "a connect string for " + dbase + " needs " + needed + "=");
        }
        return string;
    }

    private void check(ConnectKey key, String value, Place place) {
        if (!key.hasEffect()) {
            problems.add(Severity.NOTE, place, "the connect string's " + key.name() + " has no effect");
        } else if (!value.isEmpty()) {
            try {
                key.type().parse(value);
            } catch (IllegalArgumentException e) {
                problems.error(place, "the connect string's " + key.name() + " is not valid; " + e.getMessage());
            }
        }
    }
}
