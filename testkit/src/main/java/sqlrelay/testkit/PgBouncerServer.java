package sqlrelay.testkit;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A scratch PgBouncer in transaction mode in front of one database, as a peer to compare with. */
public final class PgBouncerServer implements AutoCloseable {
    private final Scratch scratch = new Scratch("pgbouncer", "TERM");
    private final int port = Ports.free();

    /** Clients may choose TLS, for which it shows this identity. */
    public PgBouncerServer(PostgresDatabase database, int poolSize, CertificateAuthority.Identity tls) {
        Path users = scratch.write("users.txt", "\"%s\" \"%s\"\n".formatted(database.user(), database.password()));
        Path config = scratch.write("pgbouncer.ini", """
                [databases]
                %s = host=127.0.0.1 port=%d
                [pgbouncer]
                listen_addr = 127.0.0.1
                listen_port = %d
                unix_socket_dir =
                pool_mode = transaction
                default_pool_size = %d
                max_client_conn = 2000
                auth_type = scram-sha-256
                auth_file = %s
                log_connections = 0
                log_disconnections = 0
                client_tls_sslmode = allow
                client_tls_cert_file = %s
                client_tls_key_file = %s
                """.formatted(
                        database.name(),
                        database.port(),
                        port,
                        poolSize,
                        users,
                        scratch.copy(tls.certificate()),
                        scratch.copy(tls.key())));
        scratch.start(List.of(binary(), config), Map.of(), () -> Ports.isListening(port));
    }

    public static Path binary() {
        return Command.require("pgbouncer", "/usr/sbin");
    }

    public int port() {
        return port;
    }

    public long pid() {
        return scratch.pid();
    }

    @Override
    public void close() {
        scratch.close();
    }
}
