package sqlrelay.testkit;

import java.nio.file.Path;
import java.sql.DriverManager;
import java.util.List;
import java.util.Map;

/** A scratch Pgpool-II in front of one database on each of some servers, as a peer to compare with. */
public final class PgpoolServer implements AutoCloseable {
    private final Scratch scratch = new Scratch("pgpool", "INT");
    private final int port = Ports.free();

    /**
     * Starts in streaming replication mode with load balancing, and room for 64 clients and a few more.
     *
     * @param backends the same database and login on each server
     * @param lines more of pgpool.conf, which override the rest
     */
    public PgpoolServer(List<PostgresDatabase> backends, String... lines) {
        PostgresDatabase first = backends.get(0);
        StringBuilder config = new StringBuilder(
                """
                backend_clustering_mode = 'streaming_replication'
                listen_addresses = '127.0.0.1'
                port = %1$d
                socket_dir = '%2$s'
                pcp_listen_addresses = ''
                pcp_port = %3$d
                pcp_socket_dir = '%2$s'
                pid_file_name = '%2$s/pgpool.pid'
                logdir = '%2$s'
                memqcache_oiddir = '%2$s/oids'
                num_init_children = 70
                max_pool = 1
                child_life_time = 0
                load_balance_mode = on
                enable_pool_hba = on
                pool_passwd = 'pool_passwd'
                sr_check_user = '%4$s'
                sr_check_password = '%5$s'
                sr_check_database = '%6$s'
                """.formatted(port, scratch.folder(), Ports.free(), first.user(), first.password(), first.name()));
        for (int index = 0; index < backends.size(); index++) {
            config.append("backend_hostname%1$d = '127.0.0.1'\nbackend_port%1$d = %2$d\nbackend_weight%1$d = 1\n"
                    .formatted(index, backends.get(index).port()));
        }
        scratch.write("pool_passwd", "%s:TEXT%s\n".formatted(first.user(), first.password()));
        List<Object> command = List.of(
                binary(),
                "--dont-detach",
                "--discard-status",
                "--config-file=" + scratch.write("pgpool.conf", config + String.join("\n", lines) + "\n"),
                "--hba-file=" + scratch.write("pool_hba.conf", "host all all 127.0.0.1/32 scram-sha-256\n"),
                "--pcp-file=" + scratch.write("pcp.conf", ""));
        scratch.start(command, Map.of(), () -> {
            String url = "jdbc:postgresql://127.0.0.1:%d/%s".formatted(port, first.name());
            DriverManager.getConnection(url, first.user(), first.password()).close();
            return true;
        });
    }

    public static Path binary() {
        return Command.require("pgpool", "/usr/sbin");
    }

    public int port() {
        return port;
    }

    public String log() {
        return scratch.log();
    }

    @Override
    public void close() {
        scratch.close();
    }
}
