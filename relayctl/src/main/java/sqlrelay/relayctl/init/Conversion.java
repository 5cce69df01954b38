package sqlrelay.relayctl.init;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import sqlrelay.config.ConnectString;
import sqlrelay.config.Elements;
import sqlrelay.config.Protocol;
import sqlrelay.config.Settings;
import sqlrelay.relayctl.init.ForeignFile.Line;

/**
 * Another pooler's configuration in this one's terms.
 *
 * @param differences what was carried over but now works in another way, a line each
 * @param dropped what was not carried over, a line each
 */
public record Conversion(Draft draft, List<String> differences, List<String> dropped) {

    /**
     * Reads a pgbouncer.ini or a pgpool.conf, telling them apart by the former's sections.
     *
     * @param database the one to serve where the file serves any that a client names
     */
    public static Conversion of(Path file, String database) {
        List<Line> lines = ForeignFile.read(file);
        return lines.stream().anyMatch(line -> line.text().startsWith("["))
                ? new FromPgBouncer(lines).convert(file, database)
                : new FromPgpool(lines).convert(file, database);
    }

    static String needsLogin(String id) {
        return "add user= and password= to the connect string of \"" + id
                + "\": the relay needs a login to read the catalog, and shares no connection without one";
    }

    /** The keys that have a value. */
    static ConnectString connectString(Map<String, Optional<?>> keys) {
        ConnectString string = ConnectString.parse("");
        for (Map.Entry<String, Optional<?>> key : keys.entrySet()) {
            if (key.getValue().isPresent()) {
                string = string.with(key.getKey(), key.getValue().get().toString());
            }
        }
        return string;
    }

    /** A PostgreSQL listener where the other pooler had its own. */
    static Draft listener(Draft instance, List<String> addresses, int port, List<String> socketFolders) {
        Draft listener = instance.add(Elements.LISTENER)
                .set(Settings.PROTOCOL, Protocol.POSTGRESQL)
                .set(Settings.PORT, port);
        if (!addresses.isEmpty()) {
            listener.set(Settings.ADDRESSES, addresses.contains("*") ? "0.0.0.0" : String.join(",", addresses));
        }
        socketFolders.stream()
                .findFirst()
                .ifPresent(folder -> listener.set(Settings.SOCKET, folder + "/.s.PGSQL." + port));
        return listener;
    }
}
