package sqlrelay.relayctl.soak;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import sqlrelay.config.control.ClientStatus;
import sqlrelay.config.control.ControlRequest;
import sqlrelay.config.control.InstanceStatus;
import sqlrelay.config.control.ReplicationStatus;
import sqlrelay.core.RelayError;
import sqlrelay.relayctl.soak.Estate.Machine;

/** What happens to the servers and the relay during a storm. Each fault is over before its method returns. */
final class Faults {
    private enum Blow {
        KILL,
        FREEZE,
        RESTART
    }

    private enum Meddling {
        RELOAD,
        RELOAD_A_FAULTY_FILE,
        FILL_THE_DISK,
        PAUSE,
        KILL_A_CLIENT,
        CANCEL_A_CLIENT
    }

    private final Estate estate;
    private final RelayProcess relay;
    private final StateDisk disk;
    private final List<Teller> tellers;
    private final Journal journal;

    Faults(Estate estate, RelayProcess relay, StateDisk disk, List<Teller> tellers, Journal journal) {
        this.estate = estate;
        this.relay = relay;
        this.disk = disk;
        this.tellers = tellers;
        this.journal = journal;
    }

    /** Deals every kind of blow before it repeats one, and goes on until it has, so that a short run has them all. */
    void strike(Storm storm, Random random) {
        List<Machine> machines = estate.machines();
        do {
            for (Blow blow : shuffled(Blow.values(), random)) {
                Machine machine = machines.get(random.nextInt(machines.size()));
                long millis = random.nextInt(storm.longestFault());
                // A wait must end although its server never answers, which only a long freeze can show.
                if (blow == Blow.FREEZE
                        && storm.length().compareTo(Teller.LONGEST_WAIT) > 0
                        && random.nextInt(10) == 0) {
                    millis = Teller.LONGEST_WAIT.plusSeconds(5).toMillis();
                }
                rest(storm, random);
                strike(machine, blow, millis);
            }
            if (storm.kind() != Storm.Kind.BRIEF && !storm.isOver()) {
                rest(storm, random);
                promote(storm, random);
            }
        } while (!storm.isOver());
    }

    void meddle(Storm storm, Random random) {
        try {
            do {
                for (Meddling meddling : shuffled(Meddling.values(), random)) {
                    rest(storm, random);
                    meddle(meddling, storm, random);
                }
            } while (!storm.isOver());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** SIGKILL, in the middle of whatever commits are under way, and a new start. */
    void killRelay(Storm storm, Random random) {
        do {
            Threads.sleep(storm.longestFault());
            mendCopies();
            rest(storm, random);
            journal.note("KILL the relay");
            journal.count("fault: KILL the relay");
            relay.close();
            Threads.sleep(random.nextInt(storm.longestFault() / 5));
            relay.start();
            journal.note("the relay is back");
        } while (!storm.isOver());
    }

    /** As an operator would, reseeds the copies that have missed a write. Returns whether none is out. */
    boolean mendCopies() {
        boolean areAllIn = true;
        for (InstanceStatus instance : relay.status()) {
            for (ReplicationStatus.Copy copy : instance.replication().copies()) {
                if (copy.role() == ReplicationStatus.Role.OUT) {
                    areAllIn = false;
                    command(
                            "reseed " + instance.id(),
                            () -> relay.control()
                                    .mendCopy(ControlRequest.Action.RESEED_COPY, instance.id(), copy.id()));
                }
            }
        }
        return areAllIn;
    }

    boolean reload(int edition) throws IOException {
        relay.configure(edition);
        return command(
                edition < 0 ? "reload a faulty file" : "reload",
                () -> relay.control().reload(""));
    }

    private void strike(Machine machine, Blow blow, long millis) {
        journal.note(blow + " " + machine.name() + " for " + millis + " ms");
        journal.count("fault: " + blow + " " + machine.name());
        Runnable harm =
                switch (blow) {
                    case KILL -> machine.server()::killHard;
                    case FREEZE -> machine.server()::freeze;
                    case RESTART -> machine.server()::stop;
                };
        harm.run();
        Threads.sleep(millis);
        Runnable cure = blow == Blow.FREEZE ? machine.server()::thaw : machine.server()::resume;
        cure.run();
        journal.note(machine.name() + " is back");
    }

    private void promote(Storm storm, Random random) {
        long millis = random.nextInt(storm.longestFault());
        boolean isPlanned = random.nextBoolean() && storm.kind() != Storm.Kind.FATAL;
        String what = isPlanned ? "SWITCHOVER" : "FAILOVER";
        journal.note(what);
        journal.count("fault: " + what);
        if (isPlanned) {
            Duration patience = Duration.ofMillis(storm.longestFault());
            estate.pair()
                    .switchOver(() ->
                            command("switchover", () -> relay.control().switchOver(Estate.PAIRED_SITE, "", patience)));
        } else {
            estate.pair().failOver(millis);
        }
        journal.note("the pair is whole again");
    }

    private void meddle(Meddling meddling, Storm storm, Random random) throws IOException {
        journal.note(meddling.toString());
        int edition = 1 + random.nextInt(4);
        int pick = random.nextInt(1 << 20);
        long millis = random.nextInt(storm.longestFault());
        switch (meddling) {
            case RELOAD -> reload(edition);
            case RELOAD_A_FAULTY_FILE -> {
                if (reload(-edition)) {
                    journal.found("a faulty file was accepted");
                }
            }
            case FILL_THE_DISK -> {
                journal.count("fault: the disk fills");
                disk.fill(relay.pid());
                reload(edition);
                Threads.sleep(millis);
                disk.free(relay.pid());
            }
            case PAUSE -> {
                List<InstanceStatus> instances = relay.status();
                String id = instances.get(pick % instances.size()).id();
                command("pause", () -> relay.control().pause(id, Duration.ofMillis(1 + millis / 2)));
                command("resume", () -> relay.control().resume(id));
            }
            case KILL_A_CLIENT -> command("kill", () -> relay.control().kill(anyClient(pick)));
            case CANCEL_A_CLIENT -> command("cancel", () -> relay.control().cancel(anyClient(pick)));
        }
    }

    /** One that is at work, if there is any. Its teller is warned. */
    private long anyClient(int pick) {
        List<ClientStatus> all =
                relay.status().stream().flatMap(each -> each.clients().stream()).toList();
        List<ClientStatus> busy = all.stream()
                .filter(client -> client.state() != ClientStatus.State.IDLE)
                .toList();
        List<ClientStatus> chosen = busy.isEmpty() ? all : busy;
        if (chosen.isEmpty()) {
            return 0;
        }
        ClientStatus client = chosen.get(pick % chosen.size());
        tellers.forEach(teller -> teller.onOperatorChose(client.address()));
        return client.id();
    }

    /** The relay may refuse a command while there are faults, but it must answer. */
    private boolean command(String name, Runnable command) {
        try {
            command.run();
            journal.count("command: " + name);
            return true;
        } catch (RelayError refusal) {
            if (refusal.fullText().matches("(?s)the relay at .* does not answer.*|.*internal error.*")) {
                journal.found(name + ": " + refusal.fullText());
            }
            journal.count("command: " + name + " was refused: " + refusal.fullText());
            return false;
        }
    }

    /** Ends within a burst, so that the next fault meets clients at work. */
    private static void rest(Storm storm, Random random) {
        Threads.sleep(random.nextInt(storm.longestFault()));
        storm.awaitBurst();
        Threads.sleep(random.nextInt(100));
    }

    private static <T> List<T> shuffled(T[] values, Random random) {
        List<T> deck = new ArrayList<>(List.of(values));
        Collections.shuffle(deck, random);
        return deck;
    }
}
