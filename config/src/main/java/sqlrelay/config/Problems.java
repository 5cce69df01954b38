package sqlrelay.config;

import java.util.ArrayList;
import java.util.List;
import sqlrelay.config.Problem.Severity;

/** Collects problems, so that one pass reports them all. */
final class Problems {
    private final List<Problem> found;
    private final String instance;

    Problems() {
        this(new ArrayList<>(), "");
    }

    private Problems(List<Problem> found, String instance) {
        this.found = found;
        this.instance = instance;
    }

    /** A view that adds to the same list on behalf of one instance. */
    Problems about(String instanceId) {
        return new Problems(found, instanceId);
    }

    void error(Place place, String message) {
        add(Severity.ERROR, place, message);
    }

    void warning(Place place, String message) {
        add(Severity.WARNING, place, message);
    }

    void add(Severity severity, Place place, String message) {
        found.add(new Problem(severity, place, instance, message));
    }

    /** Takes back this instance's warnings that start so. */
    void withdrawWarnings(String start) {
        found.removeIf(problem -> problem.instance().equals(instance)
                && problem.severity() == Severity.WARNING
                && problem.message().startsWith(start));
    }

    List<Problem> all() {
        return List.copyOf(found);
    }
}
