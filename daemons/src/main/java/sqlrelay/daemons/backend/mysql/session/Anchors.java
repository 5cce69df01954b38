package sqlrelay.daemons.backend.mysql.session;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.daemons.backend.mysql.connection.MySettings;
import sqlrelay.daemons.classify.Effect;
import sqlrelay.daemons.classify.Facts;
import sqlrelay.daemons.classify.mysql.MyCommand;
import sqlrelay.daemons.classify.mysql.MyCommand.Kind;
import sqlrelay.daemons.mywire.Words;
import sqlrelay.daemons.sharing.Profile;
import sqlrelay.daemons.sharing.session.Traces;

/**
 * What a client has on its connection that can't move. The server lists none of it, so each thing is followed by name;
 * what has no name that the relay can see lasts until the client leaves.
 */
final class Anchors {
    private static final int MOST_NAMES = 1000;
    private static final long NO_SUCH_TABLE = 1146;
    private static final String TABLES = "temporary tables";
    private static final String LOCKS = "a lock from GET_LOCK";
    private static final String STATEMENTS = "statements from PREPARE";

    /** What the session can neither move nor follow by name. */
    private static final Set<Effect> LASTING =
            EnumSet.of(Effect.HELD_CURSORS, Effect.DRAWS_SEQUENCES, Effect.DRAWS_UNNAMED_SEQUENCES, Effect.RESETS);

    /** A name as SQL, which means the same thing only under the same settings. */
    private record Name(String sql, Profile context) {}

    private final Wire wire;
    private final Traces traces;
    private final Set<String> lasting = new TreeSet<>();
    private final Set<Name> tables = new HashSet<>();
    private final Set<Name> locks = new HashSet<>();
    private final Set<String> statements = new HashSet<>();
    private boolean tableLocks;
    private boolean nextTransaction;
    private boolean tablesUnchecked;
    private boolean locksUnchecked;
    private boolean needsReset;

    Anchors(Wire wire, Traces traces) {
        this.wire = wire;
        this.traces = traces;
    }

    /** For an operator; empty if there are none. */
    List<String> reasons() {
        if (!needsReset && !nextTransaction) {
            return List.of();
        }
        Set<String> reasons = new TreeSet<>(lasting);
        addIf(reasons, !tables.isEmpty(), TABLES);
        addIf(reasons, !locks.isEmpty(), LOCKS);
        addIf(reasons, !statements.isEmpty(), STATEMENTS);
        addIf(reasons, tableLocks, "table locks");
        addIf(reasons, nextTransaction, "SET TRANSACTION");
        return new ArrayList<>(reasons);
    }

    /** Whether there have been any, so that the connection is reset before others get it, in case one was missed. */
    boolean needsReset() {
        return needsReset;
    }

    /** Takes these effects out of the traces. The statement is null if it is not known which one had them. */
    void absorb(@Nullable Statement statement, boolean succeeded) {
        if (nextTransaction && statement != null && succeeded) {
            onPossibleTransaction(statement.facts());
        }
        if (!traces.hasEffects()) {
            return;
        }
        if (!tables.isEmpty() && traces.has(Effect.CHANGES_CATALOG)) {
            tablesUnchecked = true;
            if (statement == null || statement.words().find("rename", "call")) {
                lasting.add(TABLES);
            }
        }
        if (traces.take(Effect.TEMPORARY_OBJECTS)) {
            boolean byName = statement != null && followTables(statement);
            if (!byName || !tables.isEmpty()) {
                follow(byName, TABLES);
            }
        }
        if (traces.take(Effect.SESSION_LOCKS)) {
            follow(statement != null && followLocks(statement, succeeded), LOCKS);
        }
        if (traces.take(Effect.NAMES_STATEMENTS)) {
            follow(statement != null && followStatements(statement, succeeded), STATEMENTS);
        }
        if (traces.take(Effect.TABLE_LOCKS)) {
            needsReset = true;
            followTableLocks(statement, succeeded);
        }
        if (traces.take(Effect.NEXT_TRANSACTION)) {
            nextTransaction |= succeeded || statement == null || !statement.isSingle();
        }
        for (Effect effect : LASTING) {
            if (traces.take(effect)) {
                follow(false, effect == Effect.HELD_CURSORS ? "an open handler" : "sequence values or other state");
            }
        }
    }

    /** Asks the server which of the names that may have gone are still there. */
    void check() {
        if (tablesUnchecked) {
            for (Name table : checkable(tables)) {
                wire.ask("SHOW CREATE TABLE " + table.sql(), answer -> {
                    RelayError error = answer.error();
                    boolean permanent = error == null
                            && answer.rows().stream()
                                    .anyMatch(row ->
                                            row[1].startsWith("CREATE ") && !row[1].startsWith("CREATE TEMPORARY"));
                    if (permanent || (error != null && error.number() == NO_SUCH_TABLE)) {
                        tables.remove(table);
                    }
                });
            }
        }
        if (locksUnchecked) {
            for (Name lock : checkable(locks)) {
                wire.ask(
                        "SELECT 1 FROM DUAL WHERE IS_USED_LOCK(" + lock.sql() + ") = CONNECTION_ID() LIMIT 1",
                        answer -> {
                            if (answer.error() == null && answer.rows().isEmpty()) {
                                locks.remove(lock);
                            }
                        });
            }
        }
        tablesUnchecked = false;
        locksUnchecked = false;
    }

    private List<Name> checkable(Set<Name> names) {
        return names.stream()
                .filter(name -> name.context().equals(wire.session.parsing()))
                .toList();
    }

    private void follow(boolean byName, String reason) {
        needsReset = true;
        if (!byName || tables.size() + locks.size() + statements.size() > MOST_NAMES) {
            lasting.add(reason);
        }
    }

    /** COMMIT and ROLLBACK always use the characteristics up; another statement does if it reaches a table. */
    private void onPossibleTransaction(Facts facts) {
        if (facts.verb() == Facts.Verb.END) {
            nextTransaction = false;
        } else if (facts.verb() == Facts.Verb.DATA
                && !facts.relations().isEmpty()
                && !wire.connection.isInTransaction()) {
            nextTransaction = false;
            needsReset = true;
        }
    }

    private boolean followTables(Statement statement) {
        tablesUnchecked = true;
        for (MyCommand command : MyCommand.parse(statement.sql(), statement.rules())) {
            if (command.kind() == Kind.CREATE_TEMPORARY_TABLE && tables.size() <= MOST_NAMES) {
                tables.add(new Name(command.name(), wire.session.parsing()));
            } else if (!new Words(
                            statement.sql().substring(command.start(), command.end()),
                            statement.rules().lexical())
                    .is("drop", "alter", "rename")) {
                return false;
            }
        }
        return true;
    }

    /** It knows only a query that calls nothing but the lock functions, with each name as a literal or the first parameter. */
    private boolean followLocks(Statement statement, boolean succeeded) {
        locksUnchecked = true;
        Words words = statement.words();
        if (!statement.isSingle() || !statement.facts().relations().isEmpty() || !words.take("select", "do", "set")) {
            return false;
        }
        if (succeeded && words.take("release_all_locks") && words.take('(') && words.take(')') && words.takeEnd()) {
            lasting.remove(LOCKS);
            locks.clear();
        }
        String parameter = statement.firstParameter();
        while (words.hasToken()) {
            boolean takes = words.is("get_lock");
            boolean known = words.is("release_lock", "release_all_locks", "coalesce", "ifnull", "concat");
            boolean named = words.isIdentifier();
            parameter = words.token().isSymbol('?') ? null : parameter;
            words.next();
            if (named && !known && words.take('(') && !(takes && addLock(words, parameter))) {
                return false;
            }
            parameter = takes ? null : parameter;
        }
        return true;
    }

    private boolean addLock(Words words, @Nullable String parameter) {
        String name = words.token().kind() == TokenKind.STRING ? words.token().text() : null;
        if (words.token().isSymbol('?') && parameter != null) {
            name = MySettings.literal(wire.session.rules().characterSet(), parameter);
        }
        words.next();
        if (name == null || !words.take(',') || locks.size() > MOST_NAMES) {
            return false;
        }
        locks.add(new Name(name, wire.session.parsing()));
        return true;
    }

    private boolean followStatements(Statement statement, boolean succeeded) {
        for (MyCommand command : MyCommand.parse(statement.sql(), statement.rules())) {
            if (command.kind() == Kind.PREPARE && (succeeded || !statement.isSingle())) {
                statements.add(command.name());
            } else if (command.kind() == Kind.DEALLOCATE && succeeded) {
                statements.remove(command.name());
            } else if (!Set.of(Kind.PREPARE, Kind.EXECUTE, Kind.DEALLOCATE).contains(command.kind())) {
                return false;
            }
        }
        return true;
    }

    private void followTableLocks(@Nullable Statement statement, boolean succeeded) {
        List<MyCommand> commands = statement == null ? List.of() : MyCommand.parse(statement.sql(), statement.rules());
        if (succeeded || commands.size() != 1) {
            tableLocks = !succeeded
                    || commands.isEmpty()
                    || commands.get(commands.size() - 1).kind() != Kind.UNLOCK_TABLES;
        }
    }

    private static void addIf(Set<String> reasons, boolean present, String reason) {
        if (present) {
            reasons.add(reason);
        }
    }
}
