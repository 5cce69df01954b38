package sqlrelay.tui.top;

import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import sqlrelay.config.control.ClientStatus;
import sqlrelay.config.control.ControlClient;
import sqlrelay.config.control.InstanceStatus;
import sqlrelay.config.control.ServerStatus;
import sqlrelay.tui.kit.Dialog;
import sqlrelay.tui.kit.Line;
import sqlrelay.tui.kit.Style;
import sqlrelay.tui.kit.Ui;

/**
 * The dashboard's operations, each behind a question. They go to the process that reported the reading, so that a
 * client's id can't come to mean another client after a restart.
 */
record Controls(Ui ui, ControlClient relay, InstanceStatus instance, Consumer<Line> status) {
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    void cancel(ClientStatus client) {
        confirm(
                "Cancel the query of " + describe(client),
                "Whatever it is running now fails, and it stays connected. Last seen: " + client.statement(),
                () -> relay.cancel(client.id()));
    }

    void drop(ClientStatus client) {
        confirm(
                "Drop " + describe(client),
                "It is disconnected from " + client.address() + ", and its transaction is rolled back.",
                () -> relay.kill(client.id()));
    }

    void drainOrEnable(ServerStatus server) {
        switch (server.health()) {
            case UP, DOWN, WITHHELD ->
                confirm(
                        "Drain server " + server.id(),
                        "It gets no new work, and its connections close as they come free.",
                        () -> relay.drain(instance.id(), server.id(), PATIENCE));
            case DRAINING, DRAINED ->
                confirm(
                        "Enable server " + server.id(),
                        "It goes back into service.",
                        () -> relay.enable(instance.id(), server.id()));
        }
    }

    void pauseOrResume() {
        if (instance.state() == InstanceStatus.State.PAUSED) {
            confirm(
                    "Resume " + instance.id(),
                    "The work that is waiting goes ahead.",
                    () -> relay.resume(instance.id()));
        } else {
            confirm(
                    "Pause " + instance.id(),
                    "Open transactions finish, and new work waits until you resume.",
                    () -> relay.pause(instance.id(), PATIENCE));
        }
    }

    void reload() {
        confirm(
                "Reload " + instance.id(),
                "Its settings are read again from the file. Clients stay connected.",
                () -> relay.reload(instance.id()));
    }

    void stop() {
        confirm(
                "Stop " + instance.id(),
                "Open transactions get " + PATIENCE.toSeconds() + " s to finish; then every client is disconnected.",
                () -> relay.stop(instance.id(), PATIENCE));
    }

    private static String describe(ClientStatus client) {
        return "client " + client.id() + " (" + client.user() + ")";
    }

    private void confirm(String what, String consequence, Supplier<List<String>> operation) {
        Dialog.confirm(ui, what + "?", consequence, () -> {
            status.accept(new Line(what + "…", Style.ACCENT));
            ui.inBackground(
                    operation,
                    notes -> status.accept(
                            new Line("✓ " + (notes.isEmpty() ? what : String.join("; ", notes)), Style.GOOD)),
                    error -> {
                        status.accept(Line.EMPTY);
                        ui.showError(what + ": failed", error);
                    });
        });
    }
}
