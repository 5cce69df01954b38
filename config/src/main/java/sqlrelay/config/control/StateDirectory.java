package sqlrelay.config.control;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;

/** The folder with a pid file for each running instance, a control socket for each process, and the logs. */
public record StateDirectory(Path path) {
    public static final String VARIABLE = "SQLRELAY_STATE_DIR";

    /** Where the packaged units keep their state, so that root and the service's user find them there. */
    private static final Path SYSTEM = Path.of("/var/lib/sqlrelay");

    public StateDirectory {
        path = path.toAbsolutePath();
    }

    public static StateDirectory fromEnvironment() {
        Map<String, String> environment = System.getenv();
        for (String variable : List.of(VARIABLE, "STATE_DIRECTORY")) {
            String named = environment.getOrDefault(variable, "");
            if (!named.isEmpty()) {
                return new StateDirectory(Path.of(named));
            }
        }
        if (Files.isWritable(SYSTEM)) {
            return new StateDirectory(SYSTEM);
        }
        String xdg = environment.getOrDefault("XDG_STATE_HOME", "");
        String home = environment.getOrDefault("HOME", System.getProperty("user.home"));
        return new StateDirectory(xdg.isEmpty() ? Path.of(home, ".local/state/sqlrelay") : Path.of(xdg, "sqlrelay"));
    }

    /** Whether a service may be running whose folder this user was not given, for want of rights. */
    public static boolean isServiceHidden() {
        return System.getenv(VARIABLE) == null && Files.isDirectory(SYSTEM) && !Files.isWritable(SYSTEM);
    }

    /** Makes the folder, for its owner alone, unless it exists. Call it before writing there. */
    public void create() {
        try {
            if (!Files.isDirectory(path)) {
                Files.createDirectories(
                        path, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
            } else if (path.equals(SYSTEM) && !Files.getOwner(path).getName().equals(System.getProperty("user.name"))) {
                // Root's files there would lock the service out, and root would follow the service's links.
                throw new RelayError(
                        ErrorKind.CONFIGURATION,
                        path + " belongs to the relay's service account",
                        "",
                        "Use \"systemctl start sqlrelay\", or set " + VARIABLE + " to a folder of your own.");
            }
        } catch (IOException e) {
            throw unusable(e);
        }
    }

    public Path controlSocket(long pid) {
        return path.resolve(pid + ".sock");
    }

    public Path pidFile(String instanceId) {
        return file(instanceId, ".pid");
    }

    /** The process that runs the instance. Asking would drop this process's own lock, so it must hold none on it. */
    public OptionalLong holderOf(String instanceId) {
        try {
            return PidFile.holder(pidFile(instanceId));
        } catch (IOException e) {
            throw unusable(e);
        }
    }

    /** A file in this folder, whatever characters the name holds. */
    public Path file(String name, String suffix) {
        return path.resolve(URLEncoder.encode(name, UTF_8) + suffix);
    }

    /** The files whose names end so, in order. */
    public List<Path> list(String suffix) {
        List<Path> found = new ArrayList<>();
        try (DirectoryStream<Path> files = Files.newDirectoryStream(path)) {
            for (Path file : files) {
                if (file.toString().endsWith(suffix)) {
                    found.add(file);
                }
            }
        } catch (NoSuchFileException e) {
            return List.of();
        } catch (IOException e) {
            throw unusable(e);
        }
        Collections.sort(found);
        return found;
    }

    public RelayError unusable(IOException cause) {
        return new RelayError(
                ErrorKind.CONFIGURATION,
                "can't use the state directory " + path,
                cause.getClass().getSimpleName() + ": " + cause.getMessage(),
                "Run as its owner, or set " + VARIABLE + " to a short path of your own.");
    }
}
