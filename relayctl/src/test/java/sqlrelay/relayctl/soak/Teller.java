package sqlrelay.relayctl.soak;

import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import sqlrelay.relayctl.soak.Ledger.Outcome;
import sqlrelay.relayctl.soak.Line.Call;

/** One client. Any step may fail while there are faults, but no answer may be wrong. */
final class Teller implements AutoCloseable {
    /** Far above the timeouts that the relay is given, and below the longest freeze. */
    static final Duration LONGEST_WAIT = Duration.ofSeconds(30);

    /** The SQLSTATEs, and HTTP's statuses, that no fault of a server or cable explains. */
    private static final Pattern UNEXPLAINED = Pattern.compile("XX...|42...|2[2368]...|34000|0A000|08P01|HT(4..|500)");

    private enum Step {
        READ_MARKER(20),
        SET_MARKER(6),
        TRANSFER(25),
        REHEARSE(3),
        LONE_WRITE(6),
        FIND(10),
        WRITE_NOTE(6),
        READ_NOTE(20),
        TOTAL(6),
        FORBIDDEN(2),
        PIN(1),
        LEAVE(2),
        BULK(0);

        private final int weight;

        Step(int weight) {
            this.weight = weight;
        }
    }

    private static final List<Cable.Ending> ENDINGS = List.of(Cable.Ending.values());
    private static final List<Step> DECK = Stream.of(Step.values())
            .flatMap(step -> Collections.nCopies(step.weight, step).stream())
            .toList();

    private final Site site;
    private final Door door;
    private final long number;
    private final Random random;
    private final Journal journal;
    private final Cable cable;
    private final Cancels cancels;
    private @Nullable Line line;
    private long marker;
    private long markersSet;
    private long noteAcknowledged;
    private long noteSent;
    private List<Long> lastTransfer = List.of();
    private volatile Step current = Step.LEAVE;
    private volatile long busySince;

    Teller(Site site, Door door, int number, long seed, Journal journal) throws IOException {
        this.site = site;
        this.door = door;
        this.number = number;
        this.random = new Random(seed);
        this.journal = journal;
        this.cable = new Cable(site.port(door));
        this.cancels = new Cancels(journal);
    }

    /** Takes each kind of step until it succeeds, as it soon must while nothing is wrong. */
    void proveService() {
        long deadline = System.nanoTime() + LONGEST_WAIT.multipliedBy(2).toNanos();
        for (Step step : Step.values()) {
            if (step == Step.BULK && (random.nextInt(8) > 0 || site.usesTls(door))) {
                continue; // It is as much work as all the rest, and far more over TLS.
            }
            for (SQLException failure; (failure = attempt(step)) != null; Threads.sleep(200)) {
                if (System.nanoTime() - deadline > 0 || isUnexplained(failure)) {
                    journal.found(this + " is not served, though nothing is wrong: " + describe(failure));
                    break;
                }
            }
        }
        leave();
    }

    void weather(Storm storm) {
        while (!storm.isOver()) {
            storm.awaitBurst();
            Step step = DECK.get(random.nextInt(DECK.size()));
            // Never both at once: a cancel whose cable broke may land at any time.
            int dice = random.nextInt(25);
            if (dice == 0 && !cancels.isUnderWay()) {
                step = invite(storm, step);
            } else if (dice > 20 && line != null && door != Door.HTTP) {
                cancelSoon(line, random.nextInt(10));
            }
            if (attempt(step) != null) {
                Threads.sleep(random.nextInt(300));
            }
        }
        cable.expect(null);
        busySince = System.nanoTime();
        cancels.awaitEnd();
        busySince = 0;
        leave();
    }

    void onOperatorChose(String address) {
        if (cable.carries(address)) {
            cancels.expectOperators(true);
        }
    }

    /** Reports a wait that has gone on for too long, has the scene described, and ends it. */
    void breakEndlessWait(Runnable describe) {
        long since = busySince;
        if (since != 0 && System.nanoTime() - since > LONGEST_WAIT.toNanos()) {
            journal.found(this + " has waited for " + LONGEST_WAIT.toSeconds() + " s");
            try {
                describe.run();
            } finally {
                cable.cut();
            }
        }
    }

    String siteId() {
        return site.id();
    }

    @Override
    public void close() throws IOException {
        cable.close();
    }

    @Override
    public String toString() {
        return site.id() + " " + door + " " + current;
    }

    /** Arranges for this client to stall or vanish, now and then in the middle of a large result. */
    private Step invite(Storm storm, Step planned) {
        boolean isLarge = random.nextInt(20) == 0;
        Cable.Ending ending = ENDINGS.get(random.nextInt(ENDINGS.size()));
        boolean stalls = ending == Cable.Ending.GOES_ON || random.nextBoolean();
        cable.expect(new Cable.Mishap(
                !isLarge && random.nextBoolean(),
                random.nextInt(isLarge ? 200_000 : 600),
                stalls ? random.nextInt(storm.longestFault() / 3) : 0,
                ending));
        journal.count("fault: a client " + (ending == Cable.Ending.GOES_ON ? "stalls" : "vanishes"));
        return isLarge ? Step.BULK : planned;
    }

    private void cancelSoon(Line open, int afterMillis) {
        if (!cancels.isUnderWay() && !cable.expectsMishap()) {
            cancels.send(open, afterMillis, site.id() + " " + door);
        }
    }

    private @Nullable SQLException attempt(Step step) {
        boolean isCancelling = cancels.isUnderWay();
        current = step;
        busySince = System.nanoTime();
        try {
            if (line == null) {
                cancels.expectOperators(false);
                line = door.open(site, cable.port());
                marker = 0;
            }
            take(step, line);
            return null;
        } catch (SQLException failure) {
            if (isUnexplained(failure)) {
                journal.found(this + " got " + describe(failure));
            }
            if (Cancels.isOutcome(failure) && !isCancelling && !cancels.isOperatorsExpected()) {
                journal.found(this + " was hit by a cancel that was not meant for it: " + describe(failure));
            }
            journal.count("error: " + site.id() + " " + describe(failure));
            boolean isStateUnknown = step == Step.SET_MARKER || step == Step.PIN;
            if (line != null && (isStateUnknown || !line.recover())) {
                leave();
            }
            return failure;
        } catch (AssertionError | RuntimeException wrong) {
            journal.found(this + ": " + wrong);
            leave();
            return null;
        } finally {
            busySince = 0;
        }
    }

    private void take(Step step, Line open) throws SQLException {
        switch (step) {
            case READ_MARKER -> expect(open.read(Call.of(Query.READ_MARKER, anyAccount())), List.of(marker));
            case SET_MARKER -> marker = open.setMarker((number + 1) * 1000 + markersSet++ % 1000);
            case TRANSFER -> transfer(open, 1 + random.nextInt(100));
            case LONE_WRITE -> transfer(open, 0);
            case REHEARSE -> {
                long id = site.ledger().newId();
                site.ledger().enter(id, Outcome.REFUSED, this.toString());
                open.rehearse(calls(id, 1));
            }
            case FIND ->
                expect(open.read(Call.of(Query.FIND, lastTransfer.isEmpty() ? 0 : lastTransfer.get(0))), lastTransfer);
            case WRITE_NOTE -> {
                noteSent++;
                open.write(List.of(Call.of(Query.WRITE_NOTE, noteSent, number, noteSent)));
                noteAcknowledged = noteSent;
            }
            case READ_NOTE -> {
                List<Long> note = open.read(Call.of(Query.READ_NOTE, number));
                long version = note.size() == 2 ? note.get(1) : -1;
                expect(note, List.of(number, Math.max(noteAcknowledged, Math.min(noteSent, version))));
            }
            case TOTAL -> expect(open.read(Call.of(Query.TOTAL)), List.of(Ledger.ACCOUNTS * Ledger.OPENING_BALANCE));
            case BULK ->
                expect(
                        open.read(Call.of(Query.BULK)).stream().sorted().toList(),
                        LongStream.range(0, Ledger.BULK_ROWS).boxed().toList());
            case FORBIDDEN -> tryForbidden(open);
            case PIN -> {
                if (!site.spansServers()) {
                    open.pin();
                }
            }
            case LEAVE -> leave();
        }
    }

    /** One of no amount changes no account, and so is a single statement in autocommit mode. */
    private void transfer(Line open, long amount) throws SQLException {
        long id = site.ledger().newId();
        site.ledger().enter(id, Outcome.IN_DOUBT, this.toString());
        try {
            open.write(calls(id, amount));
        } catch (SQLException failure) {
            site.ledger()
                    .enter(id, open.isInDoubt() ? Outcome.IN_DOUBT : Outcome.REFUSED, this + " " + describe(failure));
            throw failure;
        }
        site.ledger().enter(id, Outcome.ACKNOWLEDGED, this.toString());
        lastTransfer = List.of(id, amount);
    }

    private List<Call> calls(long id, long amount) {
        long source = anyAccount();
        long target = (source + 1 + random.nextInt(Ledger.ACCOUNTS - 1)) % Ledger.ACCOUNTS;
        Call record = Call.of(Query.RECORD, id, source, target, amount);
        Call debit = Call.of(Query.ADJUST, -amount, source);
        Call credit = Call.of(Query.ADJUST, amount, target);
        if (amount == 0) {
            return List.of(record);
        }
        // Mostly in the order of the accounts, so that deadlocks happen but don't take up the run.
        return source < target || random.nextInt(10) == 0
                ? List.of(debit, record, credit)
                : List.of(credit, record, debit);
    }

    private void tryForbidden(Line open) throws SQLException {
        if (!site.hasFirewall()) {
            return;
        }
        try {
            open.write(List.of(Call.of(Query.FORBIDDEN)));
            throw new AssertionError("the firewall let a statement through");
        } catch (SQLException failure) {
            if (!String.valueOf(failure.getMessage()).contains(Site.REFUSAL)) {
                throw failure;
            }
        }
    }

    private long anyAccount() {
        return random.nextInt(Ledger.ACCOUNTS);
    }

    private void leave() {
        if (line != null) {
            line.close();
            line = null;
        }
        if (door == Door.HTTP) {
            cable.cut();
        }
    }

    private static void expect(List<Long> read, List<Long> expected) {
        if (!read.equals(expected)) {
            throw new AssertionError("read " + read + " in place of " + expected);
        }
    }

    private static boolean isUnexplained(SQLException failure) {
        return UNEXPLAINED.matcher(String.valueOf(failure.getSQLState())).matches();
    }

    static String describe(SQLException failure) {
        return "[" + failure.getSQLState() + "] "
                + String.valueOf(failure.getMessage()).replaceFirst("\\(conn=\\d+\\) ", "");
    }
}
