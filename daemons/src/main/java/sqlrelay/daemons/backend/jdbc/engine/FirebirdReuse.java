package sqlrelay.daemons.backend.jdbc.engine;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import sqlrelay.core.Column;

/**
 * Limits what one instance's Firebird connections reuse. Firebird never compiles a prepared statement again, and keeps
 * DDL off its tables. So a connection reuses statements and columns only for a short spell, and not at all while a
 * client of the relay has DDL uncommitted.
 */
public final class FirebirdReuse {
    private static final Logger LOG = LoggerFactory.getLogger(FirebirdReuse.class);
    private static final long SPELL_MILLIS = 100;

    /** A connection that is busy with a query closes its other statements only afterwards, and DDL needn't wait for that. */
    private static final long PATIENCE_MILLIS = 1000;

    private final Executor workers;

    // Guarded by this.
    private final Set<Spell> spells = new HashSet<>();
    private int definers;

    public FirebirdReuse(Executor workers) {
        this.workers = workers;
    }

    /** What one connection has met lately. Only whoever holds the connection uses the columns. */
    final class Spell {
        /** By the driver's description of a row. */
        final Map<Object, List<Column>> columns = new HashMap<>();

        private final CompiledStatements compiled;
        private volatile boolean isOver;

        private Spell(CompiledStatements compiled) {
            this.compiled = compiled;
        }

        boolean isOver() {
            return isOver;
        }

        private void end() {
            isOver = true;
            try {
                compiled.forget();
            } catch (SQLException e) {
                LOG.debug("closing a kept statement failed: {}", e.toString());
            } finally {
                onEnded(this);
            }
        }
    }

    /** During DDL it is over from the start. */
    synchronized Spell begin(CompiledStatements compiled) {
        Spell spell = new Spell(compiled);
        spell.isOver = definers > 0;
        if (!spell.isOver) {
            spells.add(spell);
            CompletableFuture.delayedExecutor(SPELL_MILLIS, MILLISECONDS, workers)
                    .execute(spell::end);
        }
        return spell;
    }

    private synchronized void onEnded(Spell spell) {
        spells.remove(spell);
    }

    /** Blocks while the connections close their statements. */
    void beforeDefinition() {
        CompletableFuture.allOf(endAll())
                .completeOnTimeout(null, PATIENCE_MILLIS, MILLISECONDS)
                .join();
    }

    private synchronized CompletableFuture<?>[] endAll() {
        definers++;
        return spells.stream()
                .map(spell -> CompletableFuture.runAsync(spell::end, workers))
                .toArray(CompletableFuture<?>[]::new);
    }

    /** The transaction that called {@link #beforeDefinition} has ended. */
    synchronized void afterDefinition() {
        definers--;
    }
}
