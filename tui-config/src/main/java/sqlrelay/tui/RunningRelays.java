package sqlrelay.tui;

import java.nio.file.Path;
import java.util.List;
import sqlrelay.config.ConfigFiles;
import sqlrelay.config.control.ControlClient;
import sqlrelay.config.control.StateDirectory;

/** The relays that a saved file concerns. */
public final class RunningRelays {
    private RunningRelays() {}

    /** Those started from the file itself, from its folder, or from the file whose {@code .d} folder holds it. */
    public static List<ControlClient.Found> reading(StateDirectory state, Path file) {
        return ControlClient.find(state, null, "", 0, 0).stream()
                .filter(relay -> ConfigFiles.includes(Path.of(relay.status().configFile()), file))
                .toList();
    }

    /** Reloads each, and returns what they report. */
    public static List<String> reload(List<ControlClient.Found> relays) {
        return relays.stream()
                .flatMap(relay -> relay.client().reload("").stream())
                .toList();
    }
}
