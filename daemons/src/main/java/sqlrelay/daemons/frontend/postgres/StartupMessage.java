package sqlrelay.daemons.frontend.postgres;

import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.daemons.pgwire.PgProtocol;
import sqlrelay.daemons.pgwire.PgReader;
import sqlrelay.daemons.pgwire.PgWriter;

/**
 * What a client asks for when it connects.
 *
 * @param parameters in raw text (see {@link Utf8View})
 * @param protocolOptions the names of the protocol extensions that it asked for, none of which we have
 */
record StartupMessage(int version, Map<String, String> parameters, List<String> protocolOptions) {
    private static final Set<String> OFF = Set.of("false", "off", "no", "0", "f", "n");

    /** Reads what follows the version. */
    static StartupMessage read(int version, PgReader reader) {
        if (version >>> 16 != PgProtocol.VERSION_3 >>> 16) {
            throw new RelayError(
                    ErrorKind.UNSUPPORTED,
                    "unsupported frontend protocol %d.%d: the relay supports 3.0"
                            .formatted(version >>> 16, version & 0xffff));
        }
        Map<String, String> parameters = new LinkedHashMap<>();
        List<String> protocolOptions = new ArrayList<>();
        for (String name = reader.string(); !name.isEmpty(); name = reader.string()) {
            String value = reader.string();
            if (name.startsWith("_pq_.")) {
                protocolOptions.add(name);
            } else {
                parameters.put(name, value);
            }
        }
        reader.expectEnd();
        if (parameters.getOrDefault("user", "").isEmpty()) {
            throw new RelayError(ErrorKind.ACCESS_DENIED, "no PostgreSQL user name specified in startup packet");
        }
        String replication = parameters.remove("replication");
        if (replication != null && !OFF.contains(replication.toLowerCase(Locale.ROOT))) {
            throw new RelayError(
                    ErrorKind.UNSUPPORTED,
                    "replication connections can't go through the relay",
                    "",
                    "Connect to the database server directly.");
        }
        return new StartupMessage(version, parameters, protocolOptions);
    }

    String user() {
        return text("user");
    }

    String database() {
        return text("database").isEmpty() ? user() : text("database");
    }

    String text(String parameter) {
        return Utf8View.toText(parameters.getOrDefault(parameter, ""));
    }

    /** Tells a client that asked for more than version 3.0 what it gets. */
    void negotiate(ByteBuf out) {
        if (version != PgProtocol.VERSION_3 || !protocolOptions.isEmpty()) {
            int begun = PgWriter.begin(out, PgProtocol.NEGOTIATE_VERSION);
            out.writeInt(PgProtocol.VERSION_3).writeInt(protocolOptions.size());
            protocolOptions.forEach(option -> PgWriter.string(out, option));
            PgWriter.end(out, begun);
        }
    }
}
