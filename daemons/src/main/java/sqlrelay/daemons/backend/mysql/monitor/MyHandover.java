package sqlrelay.daemons.backend.mysql.monitor;

import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.daemons.topology.Handover;

/** A switchover between MariaDB or MySQL servers. */
final class MyHandover implements Handover {
    @Override
    public void check(Site primary, Site heir, boolean hasOtherReplicas) {
        Make make = makeOf(heir);
        if (hasOtherReplicas && heir.run("SELECT @@log_bin").get(0)[0].equals("0")) {
            throw new RelayError(
                    ErrorKind.UNSUPPORTED,
                    "server \"%s\" has no binary log for the other replicas to follow".formatted(heir.name()),
                    "",
                    "Turn log_bin on there.");
        }
        if (make == Make.MARIADB && heir.run(make.showStatus).stream().anyMatch(row -> !row[0].isEmpty())) {
            throw new RelayError(
                    ErrorKind.UNSUPPORTED,
                    "server \"%s\" follows through a named connection".formatted(heir.name()),
                    "",
                    "Switch over by hand; the relay will follow.");
        }
        // These change nothing, and need the privilege that the real steps do.
        primary.run("SET GLOBAL read_only = @@GLOBAL.read_only");
        heir.run("SET GLOBAL read_only = @@GLOBAL.read_only");
    }

    /** MariaDB lets an administrator write regardless, so other relays with such a login get time to notice. */
    @Override
    public void stopWrites(Site primary) {
        boolean mariaDb = makeOf(primary) == Make.MARIADB;
        primary.run(mariaDb ? "SET GLOBAL read_only = ON" : "SET GLOBAL super_read_only = ON");
        if (mariaDb) {
            primary.run("DO SLEEP(0.3)");
        }
    }

    @Override
    public void allowWrites(Site primary) {
        primary.run("SET GLOBAL read_only = OFF");
    }

    @Override
    public void redirect(Site replica, Site heir) {
        if (heir.endpoint().socket() != null) {
            throw new RelayError(ErrorKind.UNSUPPORTED, "the relay knows the new primary only by its socket");
        }
        Make make = makeOf(replica);
        String host = Utf8View.of(heir.endpoint().host()).replace("\\", "\\\\").replace("'", "''");
        String change =
                switch (make) {
                    case MARIADB -> "MASTER TO MASTER_HOST = '%s', MASTER_PORT = %d, MASTER_USE_GTID = slave_pos";
                    case OLDER_MYSQL -> "MASTER TO MASTER_HOST = '%s', MASTER_PORT = %d, MASTER_AUTO_POSITION = 1";
                    case MYSQL ->
                        "REPLICATION SOURCE TO SOURCE_HOST = '%s', SOURCE_PORT = %d, SOURCE_AUTO_POSITION = 1";
                };
        replica.run("STOP " + make.replica);
        try {
            replica.run("CHANGE " + change.formatted(host, heir.endpoint().port()));
        } finally {
            replica.run("START " + make.replica);
        }
    }

    @Override
    public void promote(Site heir) {
        Make make = makeOf(heir);
        heir.run("STOP " + make.replica);
        heir.run("RESET " + make.replica + " ALL");
        allowWrites(heir);
    }

    @Override
    public String wayBack() {
        return "To make it a replica, point it at the new primary by GTID and start replication.";
    }

    private static Make makeOf(Site site) {
        return Make.of(site.run(Make.VERSION).get(0)[0]);
    }
}
