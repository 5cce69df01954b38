package sqlrelay.daemons.admin;

import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import sqlrelay.config.control.Table;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.ValueType;
import sqlrelay.daemons.instance.Instance;
import sqlrelay.daemons.session.ArrayRow;
import sqlrelay.daemons.session.BulkLoad;
import sqlrelay.daemons.session.Client;
import sqlrelay.daemons.session.Completion;
import sqlrelay.daemons.session.Description;
import sqlrelay.daemons.session.Listing;
import sqlrelay.daemons.session.Request;
import sqlrelay.daemons.session.ResultSink;
import sqlrelay.daemons.session.Session;
import sqlrelay.daemons.session.SessionProperty;
import sqlrelay.daemons.session.TransactionStatus;

/** An admin's session: it answers the console's commands without the pool, and passes all else to the database. */
public final class ConsoleSession implements Session {
    private final Console console;
    private final Client client;
    private final Session database;
    private final boolean hasDatabase;
    private @Nullable Run run;

    /** Without a database, other SQL is refused. */
    public ConsoleSession(
            Instance instance, Client client, @Nullable Session database, Supplier<List<String>> reloader) {
        this.console = new Console(instance, client, reloader);
        this.client = client;
        this.hasDatabase = database != null;
        this.database = database != null ? database : new NoDatabase(client);
    }

    @Override
    public void execute(Request request, ResultSink sink) {
        List<ConsoleCommand> commands = ConsoleCommand.parse(request.sql());
        if (commands.isEmpty()) {
            database.execute(request, sink);
        } else {
            Run started = new Run(commands.iterator(), sink);
            run = started;
            client.setActivity(Client.Activity.ACTIVE, System.nanoTime());
            started.later(started::nextCommand);
        }
    }

    @Override
    public CompletableFuture<Description> describe(String sql, List<ValueType> parameterTypes) {
        List<ConsoleCommand> commands = ConsoleCommand.parse(sql);
        return commands.isEmpty()
                ? database.describe(sql, parameterTypes)
                : CompletableFuture.supplyAsync(
                        () -> new Description(
                                List.of(), console.view(commands.get(0)).columns()),
                        client.loop());
    }

    @Override
    public void resume() {
        Run paused = run;
        if (paused == null) {
            database.resume();
        } else {
            paused.later(paused::resume);
        }
    }

    /** Stops waiting for a pause or drain, which goes on without this client. */
    @Override
    public void cancel() {
        Run cancelled = run;
        if (cancelled == null) {
            database.cancel();
        } else {
            cancelled.later(() -> cancelled.end(new RelayError(ErrorKind.CANCELLED, "the command was cancelled")));
        }
    }

    @Override
    public CompletableFuture<Boolean> renew(boolean seemsClean) {
        return database.renew(seemsClean);
    }

    @Override
    public void close() {
        run = null;
        database.close();
    }

    @Override
    public void list(Listing listing, ResultSink sink) {
        database.list(listing, sink);
    }

    @Override
    public CompletableFuture<BulkLoad> load(String quotedTable, List<String> quotedColumns) {
        return database.load(quotedTable, quotedColumns);
    }

    @Override
    public CompletableFuture<Void> begin() {
        return database.begin();
    }

    @Override
    public CompletableFuture<Void> commit() {
        return database.commit();
    }

    @Override
    public CompletableFuture<Void> rollback() {
        return database.rollback();
    }

    @Override
    public TransactionStatus transactionStatus() {
        return database.transactionStatus();
    }

    @Override
    public CompletableFuture<String> get(SessionProperty property) {
        return database.get(property);
    }

    @Override
    public CompletableFuture<Void> set(SessionProperty property, String value) {
        return database.set(property, value);
    }

    private boolean holdsTransaction() {
        return hasDatabase && transactionStatus() != TransactionStatus.IDLE;
    }

    /** One request's commands on their way into its sink. */
    private final class Run {
        private final Iterator<ConsoleCommand> commands;
        private final ResultSink sink;
        private @Nullable Runnable afterPause;

        Run(Iterator<ConsoleCommand> commands, ResultSink sink) {
            this.commands = commands;
            this.sink = sink;
        }

        /** Takes a step on the client's loop, unless the run has ended by then. */
        void later(Runnable step) {
            client.loop().execute(() -> {
                try {
                    if (run == this) {
                        step.run();
                    }
                } catch (RelayError error) {
                    end(error);
                }
            });
        }

        void nextCommand() {
            if (!commands.hasNext()) {
                end(null);
                return;
            }
            ConsoleCommand command = commands.next();
            if (command.verb() == ConsoleCommand.Verb.PAUSE && holdsTransaction()) {
                throw new RelayError(
                        ErrorKind.INVALID_INPUT, "PAUSE would wait for your own transaction", "", "End it first.");
            }
            console.act(command)
                    .whenComplete((outcome, failure) ->
                            later(failure == null ? () -> answer(command) : () -> end(RelayError.from(failure))));
        }

        void resume() {
            Runnable step = afterPause;
            afterPause = null;
            if (step != null) {
                step.run();
            }
        }

        void end(@Nullable RelayError failure) {
            run = null;
            client.setActivity(
                    holdsTransaction() ? Client.Activity.IDLE_IN_TRANSACTION : Client.Activity.IDLE, System.nanoTime());
            sink.onEnd(failure);
        }

        private void answer(ConsoleCommand command) {
            Table table = console.view(command);
            if (!table.columns().isEmpty()) {
                sink.onColumns(table.columns());
            }
            long count = table.columns().isEmpty() ? -1 : table.rows().size();
            send(table.rows().iterator(), new Completion(command.verb().tag(), count));
        }

        private void send(Iterator<List<@Nullable Object>> rows, Completion completion) {
            while (rows.hasNext() && run == this) {
                String[] texts = rows.next().stream()
                        .map(value -> Objects.toString(value, null))
                        .toArray(String[]::new);
                if (!sink.onRow(ArrayRow.ofTexts(texts))) {
                    afterPause = () -> send(rows, completion);
                    return;
                }
            }
            if (run == this) {
                sink.onComplete(completion);
                later(this::nextCommand);
            }
        }
    }
}
