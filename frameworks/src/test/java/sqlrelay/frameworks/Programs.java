package sqlrelay.frameworks;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.testkit.Command;

/** Runs the programs among the test resources against a relay. */
final class Programs {
    private static final Path TARGET = Path.of(System.getProperty("sqlrelay.checkout"), "frameworks", "target");
    private static final Path NODE = TARGET.resolve("node");

    private Programs() {}

    static String run(RunningRelay relay, String program, String step) {
        String interpreter = program.endsWith(".py") ? "/usr/bin/python3" : program.endsWith(".php") ? "php" : "node";
        if (program.endsWith(".js") && !Files.exists(NODE.resolve("node_modules/node-pg-migrate"))) {
            Command.of("npm", "install", "--prefix", NODE, "--ignore-scripts", "pg@8", "node-pg-migrate@7")
                    .output();
        }
        return Command.of(interpreter, TARGET.resolve("test-classes").resolve(program), step)
                .env(relay.environment())
                .env("NODE_PATH", NODE.resolve("node_modules").toString())
                .timeout(Duration.ofSeconds(100))
                .output();
    }
}
