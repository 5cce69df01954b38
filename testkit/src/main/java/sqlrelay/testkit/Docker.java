package sqlrelay.testkit;

import java.io.IOException;
import java.util.List;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.containers.Container.ExecResult;
import org.testcontainers.containers.GenericContainer;

/** Docker, for the databases that this machine has no binaries of. */
public final class Docker {
    private Docker() {}

    public static boolean isAvailable() {
        // Testcontainers takes seconds to find that there is no Docker at all.
        boolean configured =
                System.getenv("DOCKER_HOST") != null || Command.find("docker").isPresent();
        return configured && DockerClientFactory.instance().isDockerAvailable();
    }

    static String exec(GenericContainer<?> container, String... words) {
        try {
            ExecResult result = container.execInContainer(words);
            if (result.getExitCode() != 0) {
                throw new AssertionError(List.of(words) + " failed: " + result.getStdout() + result.getStderr());
            }
            return result.getStdout();
        } catch (IOException | InterruptedException e) {
            throw new AssertionError("could not run " + List.of(words), e);
        }
    }
}
