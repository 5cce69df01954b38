package sqlrelay.daemons.route.postgres;

import io.netty.buffer.ByteBuf;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.pgwire.PgProtocol;
import sqlrelay.daemons.pgwire.PgReader;
import sqlrelay.daemons.route.Conversation;
import sqlrelay.daemons.route.Leg;
import sqlrelay.daemons.route.RouteErrors;
import sqlrelay.daemons.route.Text;
import sqlrelay.daemons.route.TextCache;

/** The client's prepared statements and portals. */
final class Names {
    private static final int MOST_NAMED = 100_000;

    private final Conversation conversation;
    private final TextCache texts = new TextCache();
    private final Map<String, Prepared> statements = new HashMap<>();
    private final Map<String, Portal> portals = new HashMap<>();
    private @Nullable Prepared unnamed;
    private @Nullable Portal unnamedPortal;

    Names(Conversation conversation) {
        this.conversation = conversation;
    }

    /** Takes the Parse at this index; null if that is negative. */
    @Nullable
    Prepared parse(ByteBuf input, int at) {
        if (at < 0) {
            return null;
        }
        PgReader parse = new PgReader(input, at);
        return prepare(parse.string(), parse.string(), parse.types());
    }

    /** Reads the Bind at this index, which is of the statement just parsed if there is one. It is not yet added. */
    Portal bind(ByteBuf input, int at, @Nullable Prepared parsed) {
        PgReader bind = new PgReader(input, at);
        String name = bind.string();
        String statement = bind.string();
        return new Portal(name, parsed == null ? statement(statement) : parsed, input, bind);
    }

    private Prepared prepare(String name, String sql, List<Integer> types) {
        if (name.isEmpty()) {
            unnamed = null;
        } else if (statements.containsKey(name)) {
            throw RouteErrors.of("42P05", "prepared statement \"" + name + "\" already exists");
        }
        Text text = texts.single(sql, conversation.reading());
        if (text == null) {
            throw RouteErrors.of("42601", "cannot insert multiple commands into a prepared statement");
        }
        Prepared statement = new Prepared(name, text, types);
        if (name.isEmpty()) {
            unnamed = statement;
        } else {
            requireRoom(statements, "prepared statements");
            statements.put(name, statement);
        }
        return statement;
    }

    Prepared statement(String name) {
        Prepared found = name.isEmpty() ? unnamed : statements.get(name);
        if (found == null) {
            throw RouteErrors.of(
                    "26000",
                    (name.isEmpty() ? "unnamed prepared statement" : "prepared statement \"" + name + "\"")
                            + " does not exist");
        }
        return found;
    }

    void add(Portal portal) {
        if (portal.name.isEmpty()) {
            discard(unnamedPortal);
            unnamedPortal = portal;
        } else if (portals.containsKey(portal.name)) {
            throw RouteErrors.of("42P03", "cursor \"" + portal.name + "\" already exists");
        } else {
            requireRoom(portals, "portals");
            portal.depth = conversation.savepoints().size();
            portals.put(portal.name, portal);
        }
    }

    /** Null for a name that no Bind gave, which may be a cursor's. */
    @Nullable
    Portal portal(String name) {
        return name.isEmpty() ? unnamedPortal : portals.get(name);
    }

    /** False if there is none of that name. */
    boolean close(String name) {
        if (name.isEmpty()) {
            unnamed = null;
            return true;
        }
        Prepared closed = statements.remove(name);
        if (closed == null) {
            return false;
        }
        closed.isOpen = false;
        for (Leg member : conversation.connectedLegs()) {
            PgLeg leg = (PgLeg) member;
            if (leg.prepared.remove(name) != null) {
                leg.release(PgProtocol.STATEMENT, name);
            }
        }
        return true;
    }

    /** For an empty name, the members are told by the client's own statement. */
    boolean deallocate(String name) {
        if (!name.isEmpty()) {
            return close(name);
        }
        statements.values().forEach(statement -> statement.isOpen = false);
        statements.clear();
        conversation.connectedLegs().forEach(leg -> ((PgLeg) leg).prepared.clear());
        return true;
    }

    void closePortal(String name) {
        Portal closed = name.isEmpty() ? unnamedPortal : portals.remove(name);
        unnamedPortal = name.isEmpty() ? null : unnamedPortal;
        discard(closed);
        if (closed != null && closed.leg != null && !name.isEmpty()) {
            closed.leg.release(PgProtocol.PORTAL, name);
        }
    }

    /** A savepoint has been released, or rolled back to, which ends the portals that were made since. */
    void onSavepointEnd(boolean isRollback) {
        int depth = portals.isEmpty() ? 0 : conversation.savepoints().size();
        for (Portal portal : List.copyOf(portals.values())) {
            if (isRollback && portal.depth >= depth) {
                closePortal(portal.name);
            }
            portal.depth = Math.min(portal.depth, depth);
        }
    }

    /** The transaction has ended. */
    void closePortals() {
        closePortal("");
        if (!portals.isEmpty()) {
            portals.values().forEach(Names::discard);
            portals.clear();
        }
    }

    private static void discard(@Nullable Portal portal) {
        if (portal != null && portal.remainder != null) {
            portal.remainder.discard();
        }
    }

    private static void requireRoom(Map<String, ?> named, String what) {
        if (named.size() >= MOST_NAMED) {
            throw new RelayError(
                    ErrorKind.LIMIT_EXCEEDED,
                    "a session may have at most %d %s".formatted(MOST_NAMED, what),
                    "",
                    "Close those that are no longer needed.");
        }
    }
}
