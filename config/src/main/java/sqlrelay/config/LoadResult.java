package sqlrelay.config;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import sqlrelay.config.Problem.Severity;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;

/**
 * A configuration and all that is wrong with it, in file order.
 *
 * @param config complete only when there are no errors: a faulty value is replaced by its default
 */
public record LoadResult(String source, RelayConfig config, List<Problem> problems) {
    public LoadResult {
        problems = problems.stream()
                .distinct()
                .sorted(Comparator.comparing(
                        Problem::place,
                        Comparator.comparing(Place::file)
                                .thenComparingInt(Place::line)
                                .thenComparingInt(Place::column)))
                .toList();
    }

    public List<Problem> errors() {
        return problems(Severity.ERROR);
    }

    public List<Problem> warnings() {
        return problems(Severity.WARNING);
    }

    public List<Problem> notes() {
        return problems(Severity.NOTE);
    }

    /**
     * What would run together: the instance with this id, or for null every one that is not {@code enabled="no"}; and
     * their members. The other instances' problems are dropped, and endpoints that clash among the chosen become errors.
     */
    public LoadResult select(@Nullable String id) {
        Set<String> ids = config.instances().stream()
                .filter(instance -> id == null
                        ? instance.get(Settings.ENABLED)
                        : instance.id().equals(id))
                .flatMap(InstanceConfig::withMembers)
                .map(InstanceConfig::id)
                .collect(Collectors.toSet());
        List<InstanceConfig> chosen = config.instances().stream()
                .filter(instance -> ids.contains(instance.id()))
                .toList();
        List<Problem> kept = new ArrayList<>(problems);
        kept.removeIf(problem -> !problem.instance().isEmpty() && !ids.contains(problem.instance()));
        kept.addAll(Endpoints.clashes(chosen));
        if (chosen.isEmpty() && kept.stream().noneMatch(problem -> problem.severity() == Severity.ERROR)) {
            kept.add(new Problem(Severity.ERROR, Place.of(source), "", whyNone(id)));
        }
        return new LoadResult(source, new RelayConfig(chosen), kept);
    }

    /** Every instance and every problem, plus the clashes among those that run when no id is given. */
    public LoadResult withClashes() {
        List<Problem> all = new ArrayList<>(problems);
        all.addAll(Endpoints.clashes(config.instances().stream()
                .filter(instance -> instance.get(Settings.ENABLED))
                .toList()));
        return new LoadResult(source, config, all);
    }

    /** The configuration, or a {@link RelayError} that lists every error, one a line. */
    public RelayConfig orThrow() {
        if (!errors().isEmpty()) {
            throw new RelayError(
                    ErrorKind.CONFIGURATION,
                    errors().stream().map(Problem::toString).collect(Collectors.joining("\n")));
        }
        return config;
    }

    private String whyNone(@Nullable String id) {
        List<String> ids = config.instances().stream().map(InstanceConfig::id).toList();
        if (ids.isEmpty()) {
            return "there is no <instance>; add one with relayctl config";
        }
        return id == null
                ? "every instance is enabled=\"no\"; enable one, or name it with --id"
                : "there is no instance " + Names.quoted(id) + "; expected " + Names.either(ids);
    }

    private List<Problem> problems(Severity severity) {
        return problems.stream()
                .filter(problem -> problem.severity() == severity)
                .toList();
    }
}
