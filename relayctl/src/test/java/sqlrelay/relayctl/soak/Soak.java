package sqlrelay.relayctl.soak;

import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Supplier;
import sqlrelay.config.control.InstanceStatus;
import sqlrelay.config.control.PoolStatus;
import sqlrelay.config.control.ServerStatus;
import sqlrelay.testkit.Await;

/** Storms, and the reckoning after each. */
final class Soak implements AutoCloseable {
    private final Estate estate;
    private final List<Site> sites;
    private final RelayProcess relay;
    private final Faults faults;
    private final Journal journal;
    private final Random random;
    private final List<Teller> tellers = new ArrayList<>();
    private final Holdings atFirst;

    Soak(Estate estate, List<Site> sites, RelayProcess relay, StateDisk disk, long seed, Journal journal)
            throws IOException, SQLException {
        this.estate = estate;
        this.sites = sites;
        this.relay = relay;
        this.faults = new Faults(estate, relay, disk, tellers, journal);
        this.journal = journal;
        this.random = new Random(seed);
        for (Site site : sites) {
            Door door = Door.SQLRCLIENT;
            try (JdbcLine line = (JdbcLine) door.open(site, site.port(door))) {
                for (String sql : Ledger.schema(Door.values().length)) {
                    line.execute(sql);
                }
            }
            for (Door each : Door.values()) {
                tellers.add(new Teller(site, each, tellers.size() % Door.values().length, random.nextLong(), journal));
            }
        }
        journal.note("the tables are made");
        watch(everyTeller(Teller::proveService));
        journal.note("every client is served");
        eventually("at first", this::unrest);
        atFirst = relay.holdings();
        journal.note("at first the relay holds " + atFirst);
    }

    void storm(Storm storm) {
        Random blows = new Random(random.nextLong());
        Random meddling = new Random(random.nextLong());
        List<Thread> threads = everyTeller(teller -> teller.weather(storm));
        threads.add(start("blows", () -> faults.strike(storm, blows)));
        if (storm.kind() == Storm.Kind.FATAL) {
            threads.add(start("killing", () -> faults.killRelay(storm, meddling)));
        } else {
            threads.add(start("meddling", () -> faults.meddle(storm, meddling)));
            threads.add(start("mending", () -> {
                while (!storm.isOver()) {
                    Threads.sleep(storm.longestFault() / 2);
                    faults.mendCopies();
                }
            }));
        }
        watch(threads);
        journal.note("the storm is over");
    }

    /** Everything must work again with no restart, be right, and be given back. */
    void reckon() {
        eventually("the relay has not recovered", () -> faults.mendCopies() ? List.of() : List.of("a copy is out"));
        Await.until("the first configuration is back", () -> faults.reload(0));
        watch(everyTeller(Teller::proveService));
        journal.note("every client is served");
        eventually("without clients", () -> faults.mendCopies() ? unrest() : List.of("a copy is out"));
        for (Site site : sites) {
            eventually(site.id(), site::audit);
            journal.note("%s has %d transfers acknowledged, %d refused and %d in doubt"
                    .formatted(
                            site.id(),
                            site.ledger().count(Ledger.Outcome.ACKNOWLEDGED),
                            site.ledger().count(Ledger.Outcome.REFUSED),
                            site.ledger().count(Ledger.Outcome.IN_DOUBT)));
        }
        eventually("the relay holds more", () -> relay.holdings().excessOver(atFirst));
        journal.note("the relay holds " + relay.holdings());
    }

    @Override
    public void close() throws IOException {
        for (Teller teller : tellers) {
            teller.close();
        }
    }

    /** What is still going on, although no client is left. */
    private List<String> unrest() {
        List<String> found = new ArrayList<>(estate.unfinished());
        for (InstanceStatus instance : relay.status()) {
            PoolStatus pool = instance.pool();
            boolean isBusy = pool.clients() + pool.waiting() + pool.active() + pool.pinned() + pool.opening() > 0;
            boolean isGrown = !instance.dbase().equals("router")
                    && pool.idle() > instance.servers().size();
            if (isBusy || isGrown || instance.state() != InstanceStatus.State.SERVING) {
                found.add(instance.id() + " is " + instance.state() + " with " + pool + instance.clients());
            }
            instance.servers().stream()
                    .filter(server -> server.health() != ServerStatus.Health.UP)
                    .forEach(server -> found.add(instance.id() + " has " + server));
        }
        return found;
    }

    private void eventually(String what, Supplier<List<String>> faultsNow) {
        AtomicReference<List<String>> last = new AtomicReference<>(List.of());
        try {
            Await.until(what, Teller.LONGEST_WAIT, () -> {
                last.set(faultsNow.get());
                if (last.get().isEmpty()) {
                    return true;
                }
                Threads.sleep(200); // Looking is costly.
                return false;
            });
        } catch (AssertionError gaveUp) {
            (last.get().isEmpty() ? List.of(gaveUp + ", " + gaveUp.getCause()) : last.get())
                    .forEach(fault -> journal.found(what + ": " + fault));
        }
    }

    private List<Thread> everyTeller(Consumer<Teller> work) {
        List<Thread> threads = new ArrayList<>();
        tellers.forEach(teller -> threads.add(start("teller", () -> work.accept(teller))));
        return threads;
    }

    private Thread start(String name, Runnable work) {
        return Threads.start(name, () -> {
            try {
                work.run();
            } catch (RuntimeException | AssertionError failure) {
                journal.found(name + " stopped: " + failure);
            }
        });
    }

    /** Waits for the threads, and meanwhile for no client to wait for ever. */
    private void watch(List<Thread> threads) {
        Await.until("the clients and faults have ended", SoakTest.LONGEST_STORM.plus(Duration.ofMinutes(3)), () -> {
            for (Teller teller : tellers) {
                teller.breakEndlessWait(() -> relay.status().stream()
                        .filter(instance -> instance.id().startsWith(teller.siteId()))
                        .forEach(instance -> journal.note(instance.toString())));
            }
            return threads.stream().noneMatch(Thread::isAlive);
        });
    }
}
