package sqlrelay.testkit;

import java.nio.file.Path;
import java.sql.DriverManager;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** PostgreSQL servers under Patroni with synchronous replication, and their etcd, all on free loopback ports. */
public final class PatroniCluster implements AutoCloseable {
    private final Scratch etcd = new Scratch("etcd", "TERM");
    private final int etcdPort = Ports.free();
    private final List<Scratch> nodes = new ArrayList<>();
    private final List<Integer> ports = new ArrayList<>();
    private final List<Path> configs = new ArrayList<>();

    /** Node 0 starts as the leader. */
    public PatroniCluster(int size) {
        String clients = "http://127.0.0.1:" + etcdPort;
        String peers = "http://127.0.0.1:" + Ports.free();
        etcd.start(
                List.of(
                        Command.require("etcd"),
                        "--data-dir=data",
                        "--enable-v2",
                        "--listen-client-urls=" + clients,
                        "--advertise-client-urls=" + clients,
                        "--listen-peer-urls=" + peers,
                        "--initial-advertise-peer-urls=" + peers,
                        "--initial-cluster=default=" + peers),
                Map.of("ETCD_UNSUPPORTED_ARCH", "arm64"),
                () -> Ports.isListening(etcdPort));
        for (int node = 0; node < size; node++) {
            nodes.add(new Scratch("patroni", "TERM"));
            ports.add(Ports.free());
            configs.add(nodes.get(node).write("patroni.yml", config(node)));
            resume(node);
        }
    }

    public TestDatabase database(int node) {
        return ScratchDatabase.of(
                "postgresql",
                "host=127.0.0.1;port=%d;db=postgres".formatted(ports.get(node)),
                "jdbc:postgresql://127.0.0.1:%d/postgres".formatted(ports.get(node)),
                PostgresServer.USER,
                PostgresServer.PASSWORD);
    }

    /** Runs patronictl, and returns its output. */
    public String control(Object... arguments) {
        List<Object> words = new ArrayList<>(List.of(Command.require("patronictl"), "-c", configs.get(0)));
        words.addAll(List.of(arguments));
        return Command.of(words).output();
    }

    /** SIGKILL for a node's Patroni and PostgreSQL, as when its machine fails. */
    public void kill(int node) {
        Scratch scratch = nodes.get(node);
        // Patroni detaches its server, which is therefore not among its descendants.
        String postmaster = Command.of("head", "-1", scratch.folder().resolve("data/postmaster.pid"))
                .output()
                .strip();
        scratch.killAll();
        ProcessHandle.of(Long.parseLong(postmaster)).ifPresent(server -> {
            List<ProcessHandle> children = server.descendants().toList();
            server.destroyForcibly();
            children.forEach(ProcessHandle::destroyForcibly);
        });
    }

    public void resume(int node) {
        Scratch scratch = nodes.get(node);
        scratch.start(
                List.of(Command.require("patroni"), configs.get(node)),
                Map.of("HOME", scratch.folder().toString()),
                () -> {
                    DriverManager.getConnection(database(node).jdbcUrl(), PostgresServer.USER, PostgresServer.PASSWORD)
                            .close();
                    return true;
                });
    }

    @Override
    public void close() {
        nodes.forEach(Scratch::close);
        etcd.close();
    }

    private String config(int node) {
        return """
                scope: test
                name: node%1$d
                restapi: {listen: "127.0.0.1:%2$d", connect_address: "127.0.0.1:%2$d"}
                etcd: {host: "127.0.0.1:%3$d"}
                watchdog: {mode: "off"}
                bootstrap:
                  dcs:
                    ttl: 5
                    loop_wait: 1
                    retry_timeout: 2
                    synchronous_mode: true
                    postgresql: {use_pg_rewind: true, parameters: {fsync: "off", shared_buffers: 16MB}}
                  initdb: [no-sync, data-checksums, {encoding: UTF8}, {locale: C.UTF-8}]
                postgresql:
                  listen: 127.0.0.1:%4$d
                  connect_address: 127.0.0.1:%4$d
                  bin_dir: %5$s
                  data_dir: %6$s/data
                  pgpass: %6$s/pgpass
                  parameters: {unix_socket_directories: %6$s}
                  pg_hba: [local all all trust, host all all 127.0.0.1/32 scram-sha-256, host replication all 127.0.0.1/32 scram-sha-256]
                  authentication:
                    superuser: {username: %7$s, password: %8$s}
                    replication: {username: replicator, password: %8$s}
                """.formatted(
                        node,
                        Ports.free(),
                        etcdPort,
                        ports.get(node),
                        PostgresServer.binary("postgres").getParent(),
                        nodes.get(node).folder(),
                        PostgresServer.USER,
                        PostgresServer.PASSWORD);
    }
}
