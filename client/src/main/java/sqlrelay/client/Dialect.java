package sqlrelay.client;

import java.util.Locale;
import sqlrelay.client.protocol.Command;
import sqlrelay.client.protocol.Extension;
import sqlrelay.client.protocol.Markers;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;

/** The form of the protocol to speak. All but {@link #EXTENDED} send the password in clear. */
public enum Dialect {
    EXTENDED(Markers.EXTENDED, Extension.VERSION, Command.FINISH_SESSION),
    /** The original SQL Relay from 2.3. */
    V3(Markers.NEW, 3, Command.IN_TRANSACTION),
    /** The original from 1.3 to 2.1. */
    V2(Markers.OLD, 2, Command.NEXTVAL_FORMAT),
    /** The original up to 1.2. */
    V1(Markers.OLD, 1, Command.LIST_TABLES);

    final int marker;
    final int version;
    private final Command lastCommand;

    Dialect(int marker, int version, Command lastCommand) {
        this.marker = marker;
        this.version = version;
        this.lastCommand = lastCommand;
    }

    /** Reads {@code extended}, {@code v3}, {@code v2} or {@code v1}. */
    public static Dialect named(String name) {
        for (Dialect dialect : values()) {
            if (dialect.name().equalsIgnoreCase(name)) {
                return dialect;
            }
        }
        throw new RelayError(
                ErrorKind.CONFIGURATION, "unknown dialect \"" + name + "\"", "", "Use extended, v3, v2 or v1.");
    }

    boolean has(Command command) {
        return command.code() <= lastCommand.code();
    }

    void require(Command command) {
        if (!has(command)) {
            throw new RelayError(
                    ErrorKind.UNSUPPORTED,
                    "dialect " + name().toLowerCase(Locale.ROOT) + " has no " + command + " command",
                    "",
                    "Use the extended dialect, if the server has it.");
        }
    }
}
