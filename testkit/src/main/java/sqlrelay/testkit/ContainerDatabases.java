package sqlrelay.testkit;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.containers.wait.strategy.Wait;

/**
 * The databases that only run in containers, so they need {@link #areWanted}. Each call starts a container,
 * which Testcontainers removes when this JVM ends. Starting SQL Server or DB2 accepts its vendor's licence.
 */
public final class ContainerDatabases {
    private static final String USER = "tester";
    private static final String PASSWORD = "Tester_secret1";

    private ContainerDatabases() {}

    /** True under the Maven profile "containers", which brings the vendors' drivers, if Docker runs. */
    public static boolean areWanted() {
        return Boolean.getBoolean("sqlrelay.containers") && Docker.isAvailable();
    }

    public static TestDatabase oracle() {
        int port = start(
                new GenericContainer<>("gvenzl/oracle-free:23-slim-faststart"),
                1521,
                Map.of("ORACLE_PASSWORD", PASSWORD, "APP_USER", USER, "APP_USER_PASSWORD", PASSWORD),
                "DATABASE IS READY TO USE!");
        String service = "//127.0.0.1:" + port + "/FREEPDB1";
        return ScratchDatabase.of("oracle", "oracle_sid=" + service, "jdbc:oracle:thin:@" + service, USER, PASSWORD);
    }

    public static TestDatabase sqlServer() {
        int port = start(
                new GenericContainer<>("mcr.microsoft.com/mssql/server:2022-latest"),
                1433,
                Map.of("ACCEPT_EULA", "Y", "MSSQL_SA_PASSWORD", PASSWORD),
                "Recovery is complete");
        String url = "jdbc:sqlserver://127.0.0.1:" + port + ";trustServerCertificate=true";
        ScratchDatabase.of("freetds", "", url, "sa", PASSWORD).execute("create database test");
        return ScratchDatabase.of(
                "freetds",
                "host=127.0.0.1;port=" + port + ";db=test;sslmode=require",
                url + ";databaseName=test",
                "sa",
                PASSWORD);
    }

    public static TestDatabase db2() {
        int port = start(
                new GenericContainer<>("icr.io/db2_community/db2:11.5.9.0").withPrivilegedMode(true),
                50000,
                Map.of("LICENSE", "accept", "DBNAME", "test", "DB2INST1_PASSWORD", PASSWORD, "ARCHIVE_LOGS", "false"),
                "Setup has completed");
        return ScratchDatabase.of(
                "db2",
                "host=127.0.0.1;port=" + port + ";db=test",
                "jdbc:db2://127.0.0.1:" + port + "/test",
                "db2inst1",
                PASSWORD);
    }

    private static int start(
            GenericContainer<?> container, int innerPort, Map<String, String> environment, String ready) {
        int port = Ports.free();
        container.setPortBindings(List.of("127.0.0.1:" + port + ":" + innerPort));
        container.withEnv(environment);
        container.setWaitStrategy(
                Wait.forLogMessage("(?s).*" + ready + ".*", 1).withStartupTimeout(Duration.ofMinutes(10)));
        container.start();
        return port;
    }
}
