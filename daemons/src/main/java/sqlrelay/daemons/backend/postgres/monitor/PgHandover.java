package sqlrelay.daemons.backend.postgres.monitor;

import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.daemons.backend.postgres.connection.Sql;
import sqlrelay.daemons.topology.Handover;

/** A switchover between PostgreSQL servers, by SQL alone. */
final class PgHandover implements Handover {
    private static final String READ_ONLY = "default_transaction_read_only";
    private static final Pattern KEYWORD =
            Pattern.compile("(\\w++)\\s*+=\\s*+(?:'(?:[^'\\\\]|\\\\.)*+'|(?:\\\\.|\\S)*+)");
    private static final Set<String> ADDRESS = Set.of("host", "hostaddr", "port");

    @Override
    public void check(Site primary, Site heir, boolean hasOtherReplicas) {
        for (Site site : List.of(primary, heir)) {
            // The setting is_superuser would not show a right that was granted since the login.
            if (!value(site, "SELECT rolsuper::text FROM pg_catalog.pg_roles WHERE rolname = current_user")
                    .equals("true")) {
                throw new RelayError(
                        ErrorKind.ACCESS_DENIED,
                        "the connect string's user is no superuser on server \"%s\"".formatted(site.name()),
                        "",
                        "Switch over with the tool that manages the servers; the relay will follow.");
            }
        }
    }

    /** A transaction that began earlier could still write, so each is ended. */
    @Override
    public void stopWrites(Site primary) {
        set(primary, "SET " + READ_ONLY + " = on");
        primary.await(
                "the primary is read-only",
                () -> value(primary, "SHOW " + READ_ONLY).equals("on"));
        String began = value(primary, "SELECT extract(epoch FROM now())");
        String endOlder = "SELECT count(pg_terminate_backend(pid)) FROM pg_stat_activity"
                + " WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()"
                + " AND (backend_xid IS NOT NULL OR extract(epoch FROM xact_start) <= " + began + ")";
        primary.await(
                "the primary's other transactions have ended",
                () -> value(primary, endOlder).equals("0"));
    }

    @Override
    public void allowWrites(Site primary) {
        set(primary, "RESET " + READ_ONLY);
        primary.await(
                "it takes writes", () -> value(primary, "SHOW " + READ_ONLY).equals("off"));
    }

    /** The old primary goes on logging, and a standby that has more of that than the heir can't follow it. */
    @Override
    public void redirect(Site replica, Site heir) {
        String slot = value(replica, "SHOW primary_slot_name");
        if (!slot.isEmpty()) {
            heir.run(("SELECT pg_create_physical_replication_slot(%1$s, true)"
                            + " WHERE NOT EXISTS (SELECT FROM pg_replication_slots WHERE slot_name = %1$s)")
                    .formatted(Sql.literal(slot)));
        }
        String receiver = "SELECT coalesce(max(pid), 0) FROM pg_stat_wal_receiver";
        String before = value(replica, receiver);
        String known = value(replica, "SHOW primary_conninfo");
        String wanted = readdress(
                known, Utf8View.of(heir.endpoint().host()), heir.endpoint().port());
        set(replica, "SET primary_conninfo = E'" + escape(wanted) + "'");
        replica.await(
                "it has left the old primary",
                () -> known.equals(wanted)
                        || before.equals("0")
                        || !value(replica, receiver).equals(before));
        String received = value(replica, "SELECT greatest(pg_last_wal_receive_lsn(), pg_last_wal_replay_lsn())");
        heir.await(
                "the new primary has all that it has",
                () -> value(heir, "SELECT pg_last_wal_receive_lsn() >= " + Sql.literal(received))
                        .equals("t"));
    }

    @Override
    public void promote(Site heir) {
        set(heir, "RESET " + READ_ONLY); // It may have been a primary before.
        heir.run("SELECT pg_promote(false)");
    }

    @Override
    public String wayBack() {
        return "To make it a standby, stop it and run pg_rewind -R or pg_basebackup -R.";
    }

    static String readdress(String conninfo, String host, int port) {
        if (conninfo.isBlank() || conninfo.strip().matches("(?s)postgres(ql)?://.*")) {
            throw new RelayError(ErrorKind.UNSUPPORTED, "its primary_conninfo is empty or a URI");
        }
        return KEYWORD.matcher(conninfo)
                        .results()
                        .filter(pair -> !ADDRESS.contains(pair.group(1)))
                        .map(pair -> pair.group() + " ")
                        .collect(Collectors.joining())
                + "host='" + escape(host) + "' port=" + port;
    }

    private static String escape(String text) {
        return text.replace("\\", "\\\\").replace("'", "\\'");
    }

    private static void set(Site site, String change) {
        site.run("ALTER SYSTEM " + change);
        site.run("SELECT pg_reload_conf()");
    }

    private static String value(Site site, String sql) {
        return site.run(sql).get(0)[0];
    }
}
