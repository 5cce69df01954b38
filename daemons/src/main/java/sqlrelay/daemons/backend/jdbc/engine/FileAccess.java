package sqlrelay.daemons.backend.jdbc.engine;

import sqlrelay.config.ConnectString;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.database.DriverTargets;

/** An embedded database runs with the relay's own rights, so its ways to other files are shut unless opened. */
final class FileAccess {
    private FileAccess() {}

    static void require(ConnectString keys, String feature) {
        if (!DriverTargets.isOn(keys, "fileaccess")) {
            throw new RelayError(
                            ErrorKind.ACCESS_DENIED,
                            feature + " is not allowed: it could reach the relay's files",
                            "",
                            "The operator can allow it with fileaccess=yes in the connect string.")
                    .withCodes("42501", 0);
        }
    }
}
