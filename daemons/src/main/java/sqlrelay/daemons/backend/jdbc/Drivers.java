package sqlrelay.daemons.backend.jdbc;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.database.DriverTarget;

/** Finds JDBC drivers, among the bundled ones and the jars of the {@code drivers} folder. */
final class Drivers {
    private final Path folder;
    private final ClassLoader loader;

    Drivers(Path folder) {
        this.folder = folder.toAbsolutePath();
        File[] files = folder.toFile().listFiles((parent, name) -> name.endsWith(".jar"));
        List<URL> jars = new ArrayList<>();
        try {
            for (File jar : files == null ? new File[0] : files) {
                jars.add(jar.toURI().toURL());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        loader = new URLClassLoader(jars.toArray(URL[]::new), Drivers.class.getClassLoader());
    }

    static Drivers installed() {
        String named = System.getenv("SQLRELAY_DRIVERS_DIR");
        return new Drivers(
                named != null ? Path.of(named) : Path.of(System.getProperty("sqlrelay.home", ""), "drivers"));
    }

    Driver find(DriverTarget target) {
        try {
            if (!target.driverClass().isEmpty()) {
                return Class.forName(target.driverClass(), true, loader)
                        .asSubclass(Driver.class)
                        .getConstructor()
                        .newInstance();
            }
            for (Driver driver : ServiceLoader.load(Driver.class, loader)) {
                if (driver.acceptsURL(target.url())) {
                    return driver;
                }
            }
            throw missing("no JDBC driver takes URLs that start with "
                    + target.url().replaceFirst("(?s)^(\\w*:?[\\w-]*).*", "$1"));
        } catch (ClassNotFoundException e) {
            throw missing("the JDBC driver " + target.driverClass() + " is not installed");
        } catch (ReflectiveOperationException
                | ClassCastException
                | LinkageError
                | ServiceConfigurationError
                | SQLException e) {
            throw missing("a JDBC driver could not be loaded: " + e);
        }
    }

    private RelayError missing(String message) {
        return new RelayError(
                ErrorKind.CONFIGURATION,
                message,
                "",
                "Put the driver's jar in " + folder + " and start the relay again.");
    }
}
