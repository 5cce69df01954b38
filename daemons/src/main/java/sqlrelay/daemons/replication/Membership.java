package sqlrelay.daemons.replication;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.netty.channel.EventLoop;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.commit.CommitLog;
import sqlrelay.daemons.commit.Steps;
import sqlrelay.daemons.replication.engine.Engine;
import sqlrelay.daemons.replication.engine.MariaDbEngine;

/**
 * Keeps this relay in step with the roster. Any thread may call it; its state lives on one event loop.
 *
 * <p>Relays don't talk to each other, and hold no vote. Three rules keep them agreed:
 *
 * <ul>
 *   <li>A relay serves only within a lease of its last word from the lead, and commits without a copy only a lease after
 *       it saw that copy taken out. So no relay reads from a copy that has missed an acknowledged write.
 *   <li>The lead's word counts once all its followers have confirmed that they know no later roster, and for as long as
 *       the connection to it lasts.
 *   <li>A lead is succeeded only by a relay that saw it refuse connections within a lease of its last word. A lead that
 *       is merely silent may still serve another relay.
 * </ul>
 */
final class Membership {
    static final long LEASE_NANOS = SECONDS.toNanos(2);

    private static final Logger LOG = LoggerFactory.getLogger(Membership.class);
    private static final long POLL_MILLIS = 200;
    private static final int ATTEMPTS = 3;

    private final Servers servers;
    private final Engine engine;
    private final EventLoop loop;
    private final OwnTables tables;
    private final Copies copies;
    private final Runnable onFounded;
    private final Teams teams;
    private volatile @Nullable Roster roster;

    private @Nullable CommitLog log;
    private @Nullable Future<?> ticker;
    private long doubtedNanos = System.nanoTime();
    private long commitsFromNanos = System.nanoTime();
    private long promotesUntilNanos = System.nanoTime();

    /** What a copy said before this may date from before its admission. */
    private long adoptedNanos;

    private boolean isConfirmed;
    private boolean isChanging;

    /** @param onFounded called when this relay has written the very first roster, which names the lead alone */
    Membership(Servers servers, Engine engine, EventLoop loop, Runnable onFounded) {
        this.servers = servers;
        this.engine = engine;
        this.loop = loop;
        this.tables = new OwnTables(engine);
        this.copies = new Copies(servers);
        this.onFounded = onFounded;
        this.teams = new Teams(servers);
    }

    /** Fails only if a server is unfit by its configuration. */
    CompletableFuture<Void> start() {
        ticker = loop.scheduleWithFixedDelay(this::tick, POLL_MILLIS, POLL_MILLIS, MILLISECONDS);
        return refresh()
                .thenCompose(polled -> refresh())
                .thenRun(() -> copies.all().forEach(copy -> {
                    RelayError silence = copy.silence;
                    if (silence != null && silence.kind() == ErrorKind.CONFIGURATION && !teams.hasAny()) {
                        throw silence;
                    }
                }));
    }

    void close() {
        if (ticker != null) {
            ticker.cancel(false);
        }
    }

    Copies copies() {
        return copies;
    }

    @Nullable
    Roster roster() {
        return roster;
    }

    Teams teams() {
        return teams;
    }

    /** The last lead known, whether or not it may serve now. */
    Copy lead() {
        Roster known = roster;
        Copy lead = known == null ? null : copies.find(known.lead());
        return lead != null ? lead : copies.renewed().get(0);
    }

    /** A team that has every copy admitted up to this version of the schema, for a caller that holds this lead's gate. */
    CompletableFuture<Team> readyFor(Copy lead, long version, EventLoop caller) {
        if (version == lead.checkedVersion) {
            return teams.ready(caller, false);
        }
        return onLoop(() -> poll(lead))
                .thenComposeAsync(polled -> teams.ready(caller, false), caller)
                .thenApply(current -> {
                    lead.checkedVersion = version;
                    return current;
                });
    }

    /** Asks every copy afresh. The future never fails. */
    CompletableFuture<Void> refresh() {
        return onLoop(() -> Steps.all(copies.renewed(), this::poll));
    }

    CompletableFuture<Boolean> answers(Copy copy) {
        return onLoop(() -> poll(copy)).thenApply(polled -> copy.silence == null);
    }

    /** @param forced by an operator, who vouches that the remaining copies have every write */
    CompletableFuture<Void> drop(String id, String reason, boolean forced) {
        return onLoop(() -> drop(id, reason, forced, ATTEMPTS));
    }

    private CompletableFuture<Void> drop(String id, String reason, boolean forced, int attempts) {
        Roster current = roster;
        if (current != null && !current.serving().contains(id)) {
            return Steps.done();
        }
        if (current == null || attempts == 0 || !(forced || (isConfirmed && !id.equals(current.lead())))) {
            return failedFuture(teams.unavailable());
        }
        if (current.serving().size() == 1) {
            return failedFuture(new RelayError(
                    ErrorKind.INVALID_INPUT,
                    "\"%s\" is the only copy that serves".formatted(id),
                    "",
                    "Verify or reseed another first."));
        }
        return store(current.without(id, reason)).thenCompose(stored -> drop(id, reason, forced, attempts - 1));
    }

    /** Stores a roster on its own lead, from where polls spread it. The future never fails. */
    private CompletableFuture<Void> store(Roster next) {
        Copy lead = copies.find(next.lead());
        if (lead == null) {
            return Steps.done();
        }
        return ask(lead, tables.replace(lead.stored, next))
                .handle((rows, failure) -> lead)
                .thenCompose(this::poll);
    }

    private void tick() {
        copies.renewed().stream().filter(copy -> copy.polls == 0).forEach(this::poll);
    }

    /** The answer is judged in the task that adopts it, so that no caller finds a roster whose team is not yet published. */
    private CompletableFuture<Void> poll(Copy copy) {
        long started = System.nanoTime();
        if (!copy.server.isInService()) {
            copy.silence = new RelayError(ErrorKind.DATABASE_DOWN, "it is drained");
            return judge();
        }
        copy.polls++;
        return (copy.isSetUp ? Steps.done() : backOnLoop(tables.setUp(copy)).thenRun(() -> copy.isSetUp = true))
                .thenCompose(ready -> ask(copy, engine.poll()))
                .thenAccept(rows -> onAnswer(copy, started, rows.get(0)))
                .exceptionally(failure -> onSilence(copy, RelayError.from(failure)))
                .thenCompose(heard -> {
                    copy.polls--;
                    return judge();
                });
    }

    private void onAnswer(Copy copy, long started, String[] row) {
        Roster stored = row[0] == null ? null : Roster.parse(row[0]);
        Roster known = roster;
        boolean isLead = known != null && copy.id().equals(known.lead());
        if (isLead && !copy.connection.equals(row[2])) {
            doubt(started);
        }
        copy.stored = stored;
        copy.connection = row[2];
        copy.hasAnswered = true;
        copy.heardNanos = started;
        copy.silence = null;
        if (stored != null && (known == null || stored.succeeds(known))) {
            adopt(stored, started);
        } else if (stored != null && known != null && isConfirmed && known.succeeds(stored) && !isLead) {
            ask(copy, tables.replace(stored, known));
        }
        if (!"0".equals(row[1]) && known != null && isConfirmed && isLead) {
            clearAbandonedChange(copy, known);
        }
    }

    private @Nullable Void onSilence(Copy copy, RelayError reason) {
        copy.silence = reason;
        copy.isSetUp = false;
        Roster known = roster;
        if (known != null && copy.id().equals(known.lead())) {
            doubt(System.nanoTime());
        }
        return null;
    }

    private void doubt(long since) {
        isConfirmed = false;
        doubtedNanos = since;
    }

    private void adopt(Roster next, long started) {
        Roster old = roster;
        roster = next;
        adoptedNanos = System.nanoTime();
        for (Copy copy : copies.all()) {
            copy.forgetVersions();
            if (old != null
                    && !old.serving().contains(copy.id())
                    && next.serving().contains(copy.id())) {
                servers.forgetCatalog(copy); // A reseed has numbered its objects anew.
            }
        }
        if (old == null) {
            log = tables.commitLog(next.group());
        } else if (!old.lead().equals(next.lead())) {
            doubt(started);
            promotesUntilNanos = started;
            LOG.warn("{}: copy {} now leads", servers.config().id(), next.lead());
        }
        if (old == null
                ? !next.out().isEmpty()
                : !old.out().entrySet().containsAll(next.out().entrySet())) {
            commitsFromNanos = System.nanoTime() + LEASE_NANOS;
        }
        next.out().forEach((id, reason) -> {
            if (old == null || !old.out().containsKey(id)) {
                LOG.warn(
                        "{}: copy {} serves nothing until it is verified or reseeded: {}",
                        servers.config().id(),
                        id,
                        reason);
            }
        });
    }

    /** Works out what may be served, and changes the roster if it must. The future never fails. */
    private CompletableFuture<Void> judge() {
        Roster known = roster;
        if (known == null) {
            return found();
        }
        String obstacle = obstacle(known);
        Copy lead = copies.find(known.lead());
        if (obstacle.isEmpty() && lead != null) {
            isConfirmed = true;
            promotesUntilNanos = lead.heardNanos + LEASE_NANOS;
        }
        publish(known, obstacle);
        if (isChanging || known.serving().size() == 1) {
            return Steps.done();
        }
        if (!isConfirmed) {
            boolean isGone = lead == null || lead.isGone(known);
            return isGone && System.nanoTime() - promotesUntilNanos < 0
                    ? change(() -> store(known.without(known.lead(), "it stopped while it was the lead")))
                    : Steps.done();
        }
        for (String id : known.followers()) {
            Copy copy = copies.find(id);
            if (copy == null || (copy.heardNanos - adoptedNanos > 0 && !copy.belongsTo(known))) {
                return change(() -> drop(id, "its server was removed or replaced", false, ATTEMPTS));
            }
        }
        return Steps.done();
    }

    private String obstacle(Roster known) {
        for (String id : isConfirmed ? List.of(known.lead()) : known.serving()) {
            Copy copy = copies.find(id);
            String why = copy == null ? "is not in the configuration" : copy.whyNoWitness(known, doubtedNanos);
            if (!why.isEmpty()) {
                if (isConfirmed) {
                    doubt(System.nanoTime());
                }
                return "\"%s\" %s".formatted(id, why);
            }
        }
        return "";
    }

    private void publish(Roster known, String obstacle) {
        List<Copy> serving = known.serving().stream()
                .map(copies::find)
                .filter(Objects::nonNull)
                .toList();
        boolean isWhole = isConfirmed
                && serving.size() == known.serving().size()
                && serving.stream().allMatch(copy -> copy.silence != null || copy.belongsTo(known));
        Team team = isWhole && log != null
                ? new Team(known, serving, log, serving.get(0).heardNanos + LEASE_NANOS, commitsFromNanos)
                : null;
        teams.publish(team, obstacle.isEmpty() ? "its copies are changing" : obstacle);
        copies.withholdAllBut(known);
    }

    /** A server that has not answered may hold a roster. */
    private CompletableFuture<Void> found() {
        for (Copy copy : copies.all()) {
            RelayError silence = copy.silence;
            if (silence != null || !copy.hasAnswered) {
                teams.publish(
                        null,
                        "\"%s\" does not answer%s"
                                .formatted(copy.id(), silence == null ? "" : ": " + silence.getMessage()));
                return Steps.done();
            }
        }
        Roster first = Roster.first(copies.all().get(0).id());
        return isChanging
                ? Steps.done()
                : change(() -> store(first).thenRun(() -> {
                    if (first.equals(roster)) {
                        onFounded.run();
                    }
                }));
    }

    /** MariaDB can't roll DDL back, so nobody knows how far a relay that died during some had got. */
    private void clearAbandonedChange(Copy lead, Roster known) {
        if (isChanging) {
            return;
        }
        ask(lead, MariaDbEngine.ABANDONED_CHANGE).thenAccept(rows -> {
            long mark = Long.parseLong(rows.get(0)[0]);
            if (mark != 0 && !isChanging) {
                change(() -> Steps.each(
                                known.followers(), id -> drop(id, "a schema change was interrupted", false, ATTEMPTS))
                        .thenCompose(dropped -> ask(lead, MariaDbEngine.markChange(mark, 0)))
                        .thenAccept(cleared -> {}));
            }
        });
    }

    private CompletableFuture<Void> change(Supplier<CompletableFuture<Void>> work) {
        isChanging = true;
        return work.get().handle((done, failure) -> {
            isChanging = false;
            return null;
        });
    }

    private CompletableFuture<List<String[]>> ask(Copy copy, String sql) {
        return backOnLoop(copy.maintenance().run(sql));
    }

    private <T> CompletableFuture<T> backOnLoop(CompletableFuture<T> elsewhere) {
        return elsewhere.whenCompleteAsync((result, failure) -> {}, loop);
    }

    private <T> CompletableFuture<T> onLoop(Supplier<CompletableFuture<T>> work) {
        return completedFuture(null).thenComposeAsync(nothing -> work.get(), loop);
    }
}
