package sqlrelay.config;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import sqlrelay.config.Problem.Severity;

/** Finds listeners that could not be open at the same time. */
final class Endpoints {
    private static final Set<String> EVERY_ADDRESS = Set.of("0.0.0.0", "::");

    private record Owned(String instance, ListenerConfig listener) {}

    private Endpoints() {}

    static List<Problem> clashes(List<InstanceConfig> instances) {
        List<Problem> clashes = new ArrayList<>();
        List<Owned> earlier = new ArrayList<>();
        for (InstanceConfig instance : instances) {
            for (ListenerConfig listener : instance.listeners()) {
                Owned current = new Owned(instance.id(), listener);
                earlier.stream()
                        .flatMap(other -> clash(current, other).stream())
                        .findFirst()
                        .ifPresent(clashes::add);
                earlier.add(current);
            }
        }
        return clashes;
    }

    private static Optional<Problem> clash(Owned current, Owned earlier) {
        ListenerConfig one = current.listener;
        ListenerConfig other = earlier.listener;
        Setting<?> shared;
        if (one.socket().isPresent() && one.socket().equals(other.socket())) {
            shared = Settings.SOCKET;
        } else if (one.port().orElse(0) != 0 && one.port().equals(other.port()) && shareAnAddress(one, other)) {
            shared = Settings.PORT;
        } else {
            return Optional.empty();
        }
        String advice = current.instance.equals(earlier.instance) ? "" : ", or run one of them with --id";
        return Optional.of(new Problem(
                Severity.ERROR,
                one.section().place(shared),
                current.instance,
                "%s %s is also used by instance %s at %s; give each listener its own%s"
                        .formatted(
                                shared,
                                one.get(shared),
                                earlier.instance,
                                other.section().place(),
                                advice)));
    }

    private static boolean shareAnAddress(ListenerConfig one, ListenerConfig other) {
        return !Collections.disjoint(one.addresses(), other.addresses())
                || !Collections.disjoint(one.addresses(), EVERY_ADDRESS)
                || !Collections.disjoint(other.addresses(), EVERY_ADDRESS);
    }
}
