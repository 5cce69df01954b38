package sqlrelay.daemons.database;

import java.util.Map;

/**
 * Where and how a JDBC driver connects, apart from the login.
 *
 * @param driverClass empty to take whichever driver accepts the URL
 */
public record DriverTarget(String driverClass, String url, Map<String, String> properties) {
    /** Leaves out the URL and the properties, which may hold secrets. */
    @Override
    public String toString() {
        return driverClass;
    }
}
