package sqlrelay.daemons.admin;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import sqlrelay.config.Protocol;
import sqlrelay.config.ServerConfig;
import sqlrelay.config.control.ControlRequest;
import sqlrelay.config.control.InstanceStatus;
import sqlrelay.config.control.Table;
import sqlrelay.config.control.View;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.instance.Instance;
import sqlrelay.daemons.instance.Operations;
import sqlrelay.daemons.session.Client;

/** Carries out an admin's commands, on the instance that the admin is logged in to and on no other. */
record Console(Instance instance, Client client, Supplier<List<String>> reloader) {
    private static final int TOP_STATEMENTS = 100;
    private static final Table NO_ROWS = new Table(List.of(), List.of());
    private static final Duration TIMEOUT = Duration.ofSeconds(ControlRequest.DEFAULT_WAIT_SECONDS);

    /** The command's columns, with its rows as they are now; no columns if it is an action. */
    Table view(ConsoleCommand command) {
        if (command.verb() != ConsoleCommand.Verb.SHOW && command.verb() != ConsoleCommand.Verb.SHOW_RELAY) {
            return NO_ROWS;
        }
        View view = command.view();
        InstanceStatus status = instance.monitor()
                .status(view == View.CLIENTS ? Integer.MAX_VALUE : 0, view == View.QUERIES ? TOP_STATEMENTS : 0);
        boolean asPgBouncer = command.verb() == ConsoleCommand.Verb.SHOW
                && client.identity().protocol().equals(Protocol.POSTGRESQL.toString());
        if (asPgBouncer && view == View.POOLS) {
            return PgBouncerViews.pools(status.id(), connectValue("user"), status.pool());
        } else if (asPgBouncer && view == View.STATS) {
            return PgBouncerViews.stats(
                    status.id(), status.stats(), instance.monitor().earlierStats());
        }
        return view.of(List.of(status));
    }

    /** Does what the command changes, if anything. */
    CompletableFuture<?> act(ConsoleCommand command) {
        // A reload may have taken the right away since the login.
        instance.requireAdmin(client);
        Operations operations = new Operations(instance);
        String argument = command.argument();
        return switch (command.verb()) {
            case SHOW, SHOW_RELAY -> CompletableFuture.completedFuture("");
            case PAUSE -> on(argument).pause(TIMEOUT);
            case RESUME -> CompletableFuture.completedFuture(on(argument).resume());
            // Reading files and binding ports block, so they stay off the event loop.
            case RELOAD -> CompletableFuture.supplyAsync(reloader, task -> new Thread(task, "reload").start());
            case DRAIN_SERVER -> operations.drain(argument, TIMEOUT);
            case ENABLE_SERVER -> CompletableFuture.completedFuture(operations.enable(argument));
            case CANCEL_CLIENT -> operations.cancel(argument);
            case KILL_CLIENT -> operations.kill(argument);
        };
    }

    private Operations on(String database) {
        if (!database.isEmpty() && !database.equals(instance.id()) && !database.equals(connectValue("db"))) {
            throw new RelayError(
                    ErrorKind.UNKNOWN_DATABASE,
                    "this console administers \"%s\", not \"%s\"".formatted(instance.id(), database),
                    "",
                    "Connect to that instance's listener, or use relayctl with --id.");
        }
        return new Operations(instance);
    }

    private String connectValue(String key) {
        return instance.config().servers().stream()
                .map(ServerConfig::connectString)
                .flatMap(string -> string.get(key).stream())
                .findFirst()
                .orElse("");
    }
}
