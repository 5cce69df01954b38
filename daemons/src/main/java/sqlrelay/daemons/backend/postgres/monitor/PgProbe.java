package sqlrelay.daemons.backend.postgres.monitor;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.classify.Queries;
import sqlrelay.daemons.topology.Dialect;
import sqlrelay.daemons.topology.Report;
import sqlrelay.daemons.topology.Report.Descent;
import sqlrelay.daemons.topology.Report.Upstream;

/** Asks a PostgreSQL server for its role, timeline and place in the log. */
final class PgProbe implements Dialect.Probe {
    private static final long UNFLUSHED_NANOS = TimeUnit.MILLISECONDS.toNanos(80);

    private static final List<String> DEFAULTS = List.of(
            "session_authorization",
            "TimeZone",
            "DateStyle",
            "IntervalStyle",
            "extra_float_digits",
            "bytea_output",
            "default_text_search_config",
            "lc_monetary",
            "lc_numeric",
            "lc_time");

    private static final String IDENTITY = "SELECT system_identifier, wal_block_size, bytes_per_wal_segment,"
            + " (SELECT reset_val FROM pg_settings WHERE name = 'search_path')"
            + " FROM pg_control_system(), pg_control_init()";

    // The insert position, since a commit with synchronous_commit off is acknowledged before it is written.
    private static final String OF_PRIMARY = "SELECT pg_is_in_recovery(), CASE WHEN NOT pg_is_in_recovery() THEN"
            + " concat_ws(' ', pg_walfile_name(pg_current_wal_insert_lsn()), pg_current_wal_insert_lsn(),"
            + " pg_current_wal_flush_lsn(), txid_current_snapshot()) END, ";

    // Only pg_read_all_stats shows the receiver's timeline; the control file learns of it at a restart point.
    private static final String OF_STANDBY = "SELECT pg_is_in_recovery(), concat_ws(' ', greatest("
            + "(SELECT received_tli FROM pg_stat_get_wal_receiver()), (pg_control_checkpoint()).timeline_id,"
            + " (pg_control_recovery()).min_recovery_end_timeline), pg_last_wal_replay_lsn()), ";

    private static final String SETTINGS = DEFAULTS.stream()
            .map(name -> "current_setting('" + name + "')")
            .collect(Collectors.joining(", ", "current_database(), ", ""));

    private final Queries server;
    private String @Nullable [] identity;
    private boolean standby;
    private long timeline;
    private String snapshot = "";
    private Lsn committed = new Lsn(0);
    private Lsn flushed = new Lsn(0);
    private long flushedSinceNanos;

    PgProbe(Queries server) {
        this.server = server;
    }

    @Override
    public CompletableFuture<Report> report() {
        CompletableFuture<String[]> known = identity != null
                ? CompletableFuture.completedFuture(identity)
                : server.run(IDENTITY).thenApply(rows -> identity = rows.get(0));
        return known.thenCompose(this::ask).exceptionallyCompose(this::askOnlyRole);
    }

    private CompletableFuture<Report> ask(String[] fixed) {
        return server.run((standby ? OF_STANDBY : OF_PRIMARY) + SETTINGS).thenCompose(rows -> {
            String[] row = rows.get(0);
            if (standby != row[0].equals("t") || row[1] == null) {
                standby = row[0].equals("t");
                return ask(fixed);
            }
            String[] parts = row[1].split(" ", -1);
            // A standby forgets the timeline that it has received when its primary goes away.
            timeline = standby ? Math.max(timeline, Long.parseLong(parts[0])) : Long.parseLong(parts[0], 0, 8, 16);
            Map<String, String> defaults = new LinkedHashMap<>(Map.of("database", row[2], "search_path", fixed[3]));
            for (int index = 0; index < DEFAULTS.size(); index++) {
                defaults.put(DEFAULTS.get(index), row[3 + index]);
            }
            return CompletableFuture.completedFuture(new Report(
                    standby,
                    standby ? Upstream.RUNNING : Upstream.NONE,
                    new Descent(fixed[0], timeline, "", "", Map.of()),
                    standby ? Lsn.parse(parts[1]) : commitsEnd(parts, fixed),
                    defaults,
                    ""));
        });
    }

    /**
     * The log also grows by records that nobody flushes, such as those of an open transaction, and a standby gets only
     * what is flushed. So the position stands still for as long as no transaction ends; and if it is stuck beyond the
     * flushed part all the same, an empty commit has the log written out.
     */
    private Lsn commitsEnd(String[] parts, String[] fixed) {
        Lsn flushedNow = Lsn.parse(parts[2]);
        long now = System.nanoTime();
        if (!snapshot.equals(parts[3])) {
            snapshot = parts[3];
            committed = Lsn.parse(parts[1]).asEndOfRecord(Long.parseLong(fixed[1]), Long.parseLong(fixed[2]));
        }
        if (!flushedNow.equals(flushed) || flushedNow.covers(committed)) {
            flushed = flushedNow;
            flushedSinceNanos = now;
        } else if (now - flushedSinceNanos > UNFLUSHED_NANOS) {
            flushedSinceNanos = now + TimeUnit.SECONDS.toNanos(1);
            server.run("SELECT txid_current()");
        }
        return committed;
    }

    /** Some services speak PostgreSQL's protocol and have no such log. */
    private CompletableFuture<Report> askOnlyRole(Throwable failure) {
        RelayError error = RelayError.from(failure);
        if (error.kind() != ErrorKind.DATABASE || !error.sqlState().matches("(42|0A|55).*")) {
            return CompletableFuture.failedFuture(error);
        }
        return server.run("SELECT pg_is_in_recovery()").thenApply(rows -> {
            boolean recovering = rows.get(0)[0].equals("t");
            return new Report(
                    recovering,
                    recovering ? Upstream.RUNNING : Upstream.NONE,
                    Descent.UNKNOWN,
                    null,
                    Map.of(),
                    "its position can't be read: " + error.getMessage());
        });
    }
}
