package sqlrelay.testkit;

import java.nio.file.Path;
import java.util.List;

/** Where a scratch PostgreSQL server runs: as a local process, or in a container. */
interface PostgresHost {
    /** Writes a private file for the server, and returns its path as the server sees it. */
    Path write(String name, String text);

    void start(List<String> arguments);

    void stop(String signal);

    String log();

    void close();
}
