package sqlrelay.tui.top;

import java.util.Comparator;
import java.util.List;
import java.util.function.DoubleFunction;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import sqlrelay.config.control.ClientStatus;
import sqlrelay.config.control.ServerStatus;
import sqlrelay.config.control.StatementStatus;
import sqlrelay.config.control.View;
import sqlrelay.tui.kit.Line;
import sqlrelay.tui.kit.Style;
import sqlrelay.tui.top.Pane.Column;

/** The columns of the dashboard's three tables. */
final class Panes {
    private static final int ALWAYS = 0;
    private static final int WIDE = 110;
    private static final int WIDEST = 150;
    private static final int BAR_WIDTH = 16;

    private Panes() {}

    static Pane<ServerStatus> servers() {
        return new Pane<>(
                "Servers",
                ServerStatus::id,
                List.of(
                        text("server", 12, ALWAYS, ServerStatus::id),
                        new Column<>(
                                "health",
                                8,
                                ALWAYS,
                                Panes::health,
                                Comparator.comparing(ServerStatus::health).reversed()),
                        text("role", 10, 80, ServerStatus::role),
                        new Column<>(
                                "pool use",
                                BAR_WIDTH,
                                90,
                                Panes::poolUse,
                                Comparator.comparingInt(server -> -server.active() - server.pinned())),
                        number("busy", 5, ALWAYS, ServerStatus::active, Figures::count),
                        number("pin", 4, ALWAYS, ServerStatus::pinned, Figures::count),
                        number("idle", 5, ALWAYS, ServerStatus::idle, Figures::count),
                        number("lag ms", 7, WIDE, ServerStatus::lagMillis, Figures::count),
                        number("reads", 7, WIDE, ServerStatus::replicaReads, Figures::count),
                        number("metric", 7, WIDE, ServerStatus::metric, Figures::count),
                        new Column<>(
                                "address",
                                0,
                                ALWAYS,
                                Panes::addressOrError,
                                Comparator.comparing(ServerStatus::address))),
                "server");
    }

    static Pane<ClientStatus> clients() {
        Comparator<ClientStatus> urgency = Comparator.comparing((ClientStatus client) -> !lingers(client))
                .thenComparing(ClientStatus::state)
                .thenComparingLong(client -> -client.stateMillis() / 1000)
                .thenComparingLong(ClientStatus::id);
        return new Pane<>(
                "Clients",
                ClientStatus::id,
                List.of(
                        new Column<>(
                                "id",
                                -5,
                                ALWAYS,
                                client -> Line.of(Long.toString(client.id())),
                                Comparator.comparingLong(ClientStatus::id)),
                        text("user", 8, ALWAYS, ClientStatus::user),
                        text("address", 21, WIDEST, ClientStatus::address),
                        text("protocol", 10, WIDEST, ClientStatus::protocol),
                        text("application", 14, WIDE, ClientStatus::application),
                        new Column<>("state", 10, ALWAYS, Panes::state, urgency),
                        number("for", 6, ALWAYS, ClientStatus::stateMillis, millis -> Figures.span((long) millis)),
                        new Column<>(
                                "pinned by",
                                16,
                                ALWAYS,
                                client -> new Line(client.pinReason(), Style.WARNING),
                                Comparator.comparing(ClientStatus::pinReason).reversed()),
                        text("statement", 0, ALWAYS, ClientStatus::statement)),
                "state");
    }

    static Pane<StatementStatus> statements() {
        return new Pane<>(
                "Top statements",
                StatementStatus::statement,
                List.of(
                        number("calls", 6, ALWAYS, StatementStatus::calls, Figures::count),
                        number("total", 7, ALWAYS, StatementStatus::totalMicros, Figures::micros),
                        number("p50", 6, WIDE, statement -> statement.latency().p50Micros(), Figures::micros),
                        number(
                                "p95",
                                6,
                                ALWAYS,
                                statement -> statement.latency().p95Micros(),
                                Figures::micros),
                        number("p99", 6, WIDE, statement -> statement.latency().p99Micros(), Figures::micros),
                        number("errs", 5, ALWAYS, StatementStatus::errors, Figures::count),
                        text("statement", 0, ALWAYS, StatementStatus::statement)),
                "total");
    }

    /** One that keeps a connection or waits for one matters more than the many that pass through in a moment. */
    private static boolean lingers(ClientStatus client) {
        return !client.pinReason().isEmpty()
                || (client.state() != ClientStatus.State.IDLE && client.stateMillis() >= 1000);
    }

    private static Line health(ServerStatus server) {
        return new Line(
                View.words(server.health()),
                switch (server.health()) {
                    case UP -> Style.GOOD;
                    case DOWN -> Style.BAD;
                    case DRAINING, DRAINED, WITHHELD -> Style.WARNING;
                });
    }

    /** The share of the server's open connections that are at work or pinned. */
    private static Line poolUse(ServerStatus server) {
        int used = server.active() + server.pinned();
        int open = used + server.idle();
        int filled = open == 0 ? 0 : (used * BAR_WIDTH + open - 1) / open;
        return new Line(
                "■".repeat(filled) + "·".repeat(BAR_WIDTH - filled),
                used > 0 && used == open ? Style.WARNING : Style.ACCENT);
    }

    private static Line addressOrError(ServerStatus server) {
        return server.lastError().isEmpty()
                ? Line.of(server.address())
                : new Line(server.lastError() + " (" + server.address() + ")", Style.BAD);
    }

    private static Line state(ClientStatus client) {
        return switch (client.state()) {
            case IDLE_IN_TRANSACTION -> new Line("idle in tx", Style.WARNING);
            case WAITING -> new Line("waiting", Style.SECOND);
            case ACTIVE -> new Line("active", Style.GOOD);
            case IDLE -> new Line("idle", Style.FAINT);
        };
    }

    private static <T> Column<T> text(String title, int width, int screenWidth, Function<T, String> value) {
        return new Column<>(title, width, screenWidth, row -> Line.of(value.apply(row)), Comparator.comparing(value));
    }

    private static <T> Column<T> number(
            String title, int width, int screenWidth, ToLongFunction<T> value, DoubleFunction<String> format) {
        return new Column<>(
                title,
                -width,
                screenWidth,
                row -> Line.of(format.apply((double) value.applyAsLong(row))),
                Comparator.comparingLong(value).reversed());
    }
}
