package sqlrelay.tui.top;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import sqlrelay.config.control.ClientStatus;
import sqlrelay.config.control.InstanceStatus;
import sqlrelay.config.control.ServerStatus;
import sqlrelay.config.control.StatementStatus;
import sqlrelay.config.control.View;
import sqlrelay.tui.kit.Action;
import sqlrelay.tui.kit.Canvas;
import sqlrelay.tui.kit.Dialog;
import sqlrelay.tui.kit.Layer;
import sqlrelay.tui.kit.Line;
import sqlrelay.tui.kit.Style;
import sqlrelay.tui.kit.Ui;
import sqlrelay.tui.top.Watch.Reading;

/** The screen of {@code relayctl top}. */
public final class Dashboard implements Layer {
    /** A table's frame and heading. */
    private static final int CHROME = 3;

    private final Ui ui;
    private final Watch watch;
    private final Map<String, History> histories = new HashMap<>();
    private final Pane<ServerStatus> servers = Panes.servers();
    private final Pane<ClientStatus> clients = Panes.clients();
    private final Pane<StatementStatus> statements = Panes.statements();
    private final List<Pane<?>> panes = List.of(servers, clients, statements);
    private List<Reading> readings = List.of();
    private Pane<?> focus = clients;
    private String onShow = "";
    private String absence = "Looking for a relay…";
    private Line status = Line.EMPTY;
    private boolean zoomed;

    private Dashboard(Ui ui, Watch watch) {
        this.ui = ui;
        this.watch = watch;
    }

    public static void open(Ui ui, Watch watch) {
        Dashboard dashboard = new Dashboard(ui, watch);
        ui.open(dashboard);
        dashboard.poll();
    }

    private void poll() {
        String wanted = onShow;
        ui.inBackground(
                () -> watch.poll(wanted),
                found -> onPolled(
                        found,
                        (wanted.isEmpty() ? "No relay is" : "Instance " + wanted + " is not") + " running in "
                                + watch.state().path() + "."),
                error -> onPolled(List.of(), error.fullText()));
    }

    private void onPolled(List<Reading> found, String whyAbsent) {
        readings = found;
        absence = whyAbsent;
        List<String> ids = ids();
        histories.forEach((id, history) -> {
            if (!ids.contains(id)) {
                history.addGap();
            }
        });
        found.forEach(reading -> histories
                .computeIfAbsent(reading.status().id(), id -> new History())
                .add(reading.pid(), reading.status()));
        show(onShow.isEmpty() && !ids.isEmpty() ? ids.get(0) : onShow);
        CompletableFuture.delayedExecutor(watch.interval().toMillis(), TimeUnit.MILLISECONDS, ui::later)
                .execute(this::poll);
    }

    private void show(String id) {
        onShow = id;
        Optional<InstanceStatus> instance = reading().map(Reading::status);
        servers.show(instance.map(InstanceStatus::servers).orElse(List.of()));
        clients.show(instance.map(InstanceStatus::clients).orElse(List.of()));
        statements.show(instance.map(InstanceStatus::statements).orElse(List.of()));
    }

    private List<String> ids() {
        return readings.stream().map(reading -> reading.status().id()).toList();
    }

    private Optional<Reading> reading() {
        return readings.stream()
                .filter(reading -> reading.status().id().equals(onShow))
                .findFirst();
    }

    @Override
    public List<Action> actions() {
        boolean paused = reading()
                .filter(reading -> reading.status().state() == InstanceStatus.State.PAUSED)
                .isPresent();
        return List.of(
                new Action(
                        "Tab",
                        "pane",
                        "Go to the next table",
                        () -> focus = panes.get((panes.indexOf(focus) + 1) % panes.size())),
                new Action("Right", readings.size() > 1 ? "instance" : "", "Show the next instance", () -> turn(1)),
                new Action("Left", "", "Show the previous instance", () -> turn(-1)),
                new Action("s", "sort", "Sort by the next column", () -> focus.sortByNext()),
                new Action("S", "", "Reverse the order", () -> focus.reverse()),
                new Action(
                        "/",
                        "filter",
                        "Filter the table; Esc clears",
                        () -> focus.filter().ask(ui, focus::arrange)),
                new Action("Enter", "", "Show the whole row", () -> showDetails(focus)),
                new Action("z", "", "Give the table the whole screen, or take it back", () -> zoomed = !zoomed),
                new Action(
                        "c",
                        focus.equals(clients) ? "cancel" : "",
                        "Cancel the client's query",
                        onRow(clients, Controls::cancel)),
                new Action("x", focus.equals(clients) ? "drop" : "", "Drop the client", onRow(clients, Controls::drop)),
                new Action(
                        "d",
                        focus.equals(servers) ? "drain/enable" : "",
                        "Drain the server, or enable it again",
                        onRow(servers, Controls::drainOrEnable)),
                new Action(
                        "p",
                        paused ? "resume" : "pause",
                        "Pause the instance, or resume it",
                        control(Controls::pauseOrResume)),
                new Action("r", "reload", "Reload the instance's settings", control(Controls::reload)),
                new Action("X", "stop", "Stop the instance", control(Controls::stop)),
                new Action("?", "keys", "This list", () -> ui.showHelp(actions())),
                new Action("q Ctrl-C", "quit", "Quit; the relay keeps running", ui::quit));
    }

    @Override
    public void onOtherKey(String key) {
        status = Line.EMPTY;
        if (key.equals("Esc")) {
            focus.filter().clear();
            focus.arrange();
        } else {
            focus.move(key);
        }
    }

    private void turn(int step) {
        List<String> ids = ids();
        if (!ids.isEmpty()) {
            show(ids.get(Math.floorMod(ids.indexOf(onShow) + step, ids.size())));
        }
    }

    private Runnable control(Consumer<Controls> operation) {
        return () -> reading()
                .ifPresent(
                        reading -> operation.accept(new Controls(ui, reading.relay(), reading.status(), this::report)));
    }

    private void report(Line line) {
        status = line;
        CompletableFuture.delayedExecutor(10, TimeUnit.SECONDS, ui::later)
                .execute(() -> status = status.equals(line) && line.style() == Style.GOOD ? Line.EMPTY : status);
    }

    /** From another table, the key only moves the focus, so that the user sees the row before acting on it. */
    private <T> Runnable onRow(Pane<T> pane, BiConsumer<Controls, T> operation) {
        return control(controls -> {
            if (focus.equals(pane)) {
                pane.selected().ifPresent(row -> operation.accept(controls, row));
            }
            focus = pane;
        });
    }

    private <T> void showDetails(Pane<T> pane) {
        pane.selected()
                .ifPresent(row -> new Dialog(ui, "Details", pane.details(row))
                        .closedBy("close")
                        .open());
    }

    @Override
    public void draw(Canvas canvas) {
        Optional<InstanceStatus> shown = reading().map(Reading::status);
        Canvas body = canvas.rows(1, canvas.height());
        if (shown.isEmpty()) {
            canvas.titleBar(onShow, List.of(new Line("● not running", Style.BAD)));
            body.centred(64, 7)
                    .box("Waiting for the relay", true)
                    .putWrapped(List.of(
                            Line.of(absence), Line.EMPTY, Line.of("This screen carries on as soon as it starts.")));
        } else {
            drawTitle(canvas, shown.get());
            drawBody(body, shown.get());
        }
        if (!status.text().isEmpty()) {
            canvas.area(1, canvas.height() - 1, canvas.width() - 2, 1)
                    .put(0, 0, " " + status.text() + " ", status.style());
        }
    }

    private void drawTitle(Canvas canvas, InstanceStatus instance) {
        Style health =
                switch (instance.state()) {
                    case SERVING -> Style.GOOD;
                    case PAUSED, STOPPING -> Style.WARNING;
                    case DOWN -> Style.BAD;
                };
        String place = readings.size() > 1 ? " (%d/%d)".formatted(ids().indexOf(onShow) + 1, readings.size()) : "";
        canvas.titleBar(
                instance.id() + place + " · " + String.join(" · ", instance.listeners()),
                List.of(
                        Line.of("up " + Figures.span(instance.stats().uptimeMillis())),
                        new Line("● " + View.words(instance.state()), health)));
    }

    private void drawBody(Canvas body, InstanceStatus instance) {
        if (zoomed) {
            focus.draw(body, caption(focus, instance), true);
            return;
        }
        int serverRows = CHROME + Math.max(1, Math.min(servers.size(), body.height() / 10));
        int chartRows = Math.min(
                Math.max(3, Math.min(12, body.height() / 4 + 1)), body.height() - serverRows - 2 * (CHROME + 1));
        int rest = body.height() - chartRows - serverRows;
        int statementRows = CHROME + Math.max(1, (rest - 2 * CHROME) * (focus.equals(statements) ? 3 : 2) / 5);
        if (chartRows >= 3) {
            Charts.draw(body.rows(0, chartRows), histories.getOrDefault(onShow, new History()), instance.pool());
        }
        List<Integer> heights = new ArrayList<>(List.of(serverRows, rest - statementRows, statementRows));
        int y = chartRows;
        for (Pane<?> pane : panes) {
            int height = heights.remove(0);
            pane.draw(body.rows(y, height), caption(pane, instance), pane.equals(focus));
            y += height;
        }
    }

    private String caption(Pane<?> pane, InstanceStatus instance) {
        if (pane.equals(servers)) {
            return Captions.ofServers(instance);
        }
        return pane.equals(clients) ? Captions.ofClients(instance) : Captions.ofStatements(instance);
    }
}
