package sqlrelay.testkit;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.containers.wait.strategy.Wait;
import org.testcontainers.images.builder.Transferable;

/** PostgreSQL in a container that outlives the server, so that the port and the data survive a restart. */
final class ContainerPostgres implements PostgresHost {
    private static final String HOME = "/var/lib/postgresql/";
    private static final String DATA = HOME + "scratch";
    private static final String LOG = HOME + "server.log";

    private final GenericContainer<?> container = new GenericContainer<>("postgres:15");

    ContainerPostgres(int port) {
        container.setPortBindings(List.of("127.0.0.1:" + port + ":5432"));
        container.setCommand("sh", "-c", "echo up; exec sleep infinity");
        container.setWaitStrategy(Wait.forLogMessage("up\\s*", 1));
        container.start();
        Path password = write("password", PostgresServer.PASSWORD);
        exec("gosu", "postgres", "initdb", "-N", "-EUTF8", "-U" + PostgresServer.USER, "--pwfile=" + password, DATA);
    }

    @Override
    public Path write(String name, String text) {
        container.copyFileToContainer(Transferable.of(text, 0100600), HOME + name);
        exec("chown", "postgres", HOME + name);
        return Path.of(HOME + name);
    }

    @Override
    public void start(List<String> arguments) {
        List<String> quoted = new ArrayList<>();
        arguments.forEach(argument -> quoted.add("'" + argument.replace("'", "'\\''") + "'"));
        exec("gosu", "postgres", "pg_ctl", "start", "-wD", DATA, "-l", LOG, "-o", "-i " + String.join(" ", quoted));
    }

    @Override
    public void stop(String signal) {
        exec("gosu", "postgres", "pg_ctl", "stop", "-wD", DATA, "-m", signal.equals("QUIT") ? "immediate" : "fast");
    }

    @Override
    public String log() {
        return exec("cat", LOG);
    }

    @Override
    public void close() {
        container.stop();
    }

    private String exec(String... words) {
        return Docker.exec(container, words);
    }
}
