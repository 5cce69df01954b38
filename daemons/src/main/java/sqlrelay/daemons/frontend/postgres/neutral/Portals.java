package sqlrelay.daemons.frontend.postgres.neutral;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.frontend.Turns;

/** A client's prepared statements and portals, by name. */
final class Portals {
    private static final int MAX_STATEMENTS = 100_000;
    private static final int MAX_PORTALS = 10_000;

    private final Turns turns;
    private final Map<String, Statement> statements = new HashMap<>();
    private final Map<String, Portal> portals = new HashMap<>();

    Portals(Turns turns) {
        this.turns = turns;
    }

    void define(String name, Statement statement) {
        put(statements, name, statement, "prepared statement", "42P05", MAX_STATEMENTS);
    }

    Statement statement(String name) {
        Statement statement = statements.get(name);
        if (statement == null) {
            throw Errors.noStatement(name);
        }
        return statement;
    }

    boolean hasStatement(String name) {
        return statements.containsKey(name);
    }

    boolean dropStatement(String name) {
        return statements.remove(name) != null;
    }

    void dropNamedStatements() {
        statements.keySet().retainAll(Set.of(""));
    }

    void open(String name, Portal portal) {
        if (name.isEmpty()) {
            close(name);
        }
        put(portals, name, portal, "portal", "42P03", MAX_PORTALS);
    }

    Portal portal(String name) {
        Portal portal = portals.get(name);
        if (portal == null) {
            throw Errors.of("34000", "portal \"" + name + "\" does not exist");
        }
        return portal;
    }

    void close(String name) {
        abandon(portals.remove(name));
    }

    void closeAll() {
        portals.values().forEach(this::abandon);
        portals.clear();
    }

    private void abandon(@Nullable Portal portal) {
        if (portal != null && portal.results != null) {
            turns.abandon(portal.results);
        }
    }

    private static <T> void put(
            Map<String, T> all, String name, T value, String kind, String duplicateState, int limit) {
        if (!name.isEmpty() && all.containsKey(name)) {
            throw Errors.of(duplicateState, kind + " \"" + name + "\" already exists");
        }
        if (!name.isEmpty() && all.size() >= limit) {
            throw new RelayError(
                    ErrorKind.LIMIT_EXCEEDED,
                    "a session may have at most %d %ss".formatted(limit, kind),
                    "",
                    "Close those that are no longer needed.");
        }
        all.put(name, value);
    }
}
