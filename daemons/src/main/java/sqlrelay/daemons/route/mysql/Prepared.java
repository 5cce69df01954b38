package sqlrelay.daemons.route.mysql;

import java.io.ByteArrayOutputStream;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.route.Text;

/** A statement that the client has prepared. Each member is given it when it first needs it. */
final class Prepared {
    final int id;
    final Text text;

    /** How often the client had changed its database by then. */
    final int databaseChanges;

    int parameterCount;

    /** Two bytes for each parameter, as the client last sent them. */
    byte @Nullable [] types;

    Map<Integer, ByteArrayOutputStream> longData = new TreeMap<>();

    @Nullable
    RelayError longDataError;

    /** The member that has its cursor open. */
    @Nullable
    MyLeg cursorOn;

    Prepared(int id, Text text, int databaseChanges) {
        this.id = id;
        this.text = text;
        this.databaseChanges = databaseChanges;
    }

    long longDataBytes() {
        return longData.values().stream().mapToLong(ByteArrayOutputStream::size).sum();
    }
}
