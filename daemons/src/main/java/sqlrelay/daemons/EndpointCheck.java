package sqlrelay.daemons;

import io.netty.channel.EventLoop;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Function;
import sqlrelay.config.InstanceConfig;
import sqlrelay.config.ListenerConfig;
import sqlrelay.config.Place;
import sqlrelay.config.Problem;
import sqlrelay.config.Problem.Severity;
import sqlrelay.config.Settings;
import sqlrelay.config.control.InstanceStatus;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.commit.SessionQueries;
import sqlrelay.daemons.database.Databases;
import sqlrelay.daemons.endpoints.Endpoint;
import sqlrelay.daemons.endpoints.Site;
import sqlrelay.daemons.endpoints.TableView;
import sqlrelay.daemons.endpoints.file.EndpointsFile;
import sqlrelay.daemons.endpoints.plan.Catalog;
import sqlrelay.daemons.endpoints.plan.Mismatch;
import sqlrelay.daemons.endpoints.plan.StatementPlan;
import sqlrelay.daemons.instance.Instance;
import sqlrelay.daemons.session.Session;

/** Checks an endpoints file, and its tables, columns, indexes and statements against the database. It runs none. */
public final class EndpointCheck {
    private final List<Problem> problems;
    private final Catalog catalog;
    private final EventLoop loop;
    private final SessionQueries queries;

    private EndpointCheck(Instance instance, List<Problem> problems) {
        this.problems = problems;
        catalog = new Catalog(Databases.of(instance.config()));
        loop = instance.transport().loops().next();
        queries = new SessionQueries(instance.backend()::openSession, loop);
    }

    /** A database that can't be reached is only a warning, as it does not keep the relay from starting. */
    public static List<Problem> run(InstanceConfig instance, ListenerConfig listener) {
        Path path = Path.of(listener.get(Settings.ENDPOINTS));
        EndpointsFile.Result file = EndpointsFile.load(path, Databases.of(instance));
        List<Problem> problems = new ArrayList<>(file.problems());
        if (file.errors().isEmpty()) {
            String obstacle = verify(instance, file.site(), problems);
            if (!obstacle.isEmpty()) {
                problems.add(new Problem(
                        Severity.WARNING,
                        new Place(path.toString(), 0, 0),
                        instance.id(),
                        "not checked against the database: " + obstacle));
            }
        }
        return problems.stream()
                .distinct()
                .sorted(Comparator.comparingInt(problem -> problem.place().line()))
                .toList();
    }

    private static String verify(InstanceConfig config, Site site, List<Problem> problems) {
        Map<String, InstanceConfig> trials = new LinkedHashMap<>();
        addTrials(config, trials);
        try (Relay relay = Relay.start(List.copyOf(trials.values()), 1)) {
            for (Instance instance : relay.instances()) {
                InstanceStatus status = instance.monitor().status(0, 0);
                if (status.state() == InstanceStatus.State.DOWN) {
                    return status.servers().isEmpty()
                            ? "it is down"
                            : status.servers().get(0).lastError();
                }
            }
            EndpointCheck check = new EndpointCheck(relay.instances().get(0), problems);
            site.endpoints().stream().filter(Endpoint::servesData).forEach(check::verify);
            check.queries.close();
            return "";
        } catch (RelayError unusable) {
            return unusable.fullText();
        }
    }

    private static void addTrials(InstanceConfig config, Map<String, InstanceConfig> trials) {
        trials.put(config.id(), DatabaseCheck.trialOf(config));
        config.members().forEach(member -> addTrials(member.instance(), trials));
    }

    private void verify(Endpoint endpoint) {
        TableView table = endpoint.table();
        if (table != null) {
            ask(
                    table.place(),
                    session -> catalog.plan(endpoint, table, session, false)
                            .thenAccept(plan -> plan.mismatches().forEach(this::report)));
        }
        endpoint.statements().values().forEach(statement -> {
            StatementPlan plan = catalog.plan(endpoint, statement);
            ask(
                    statement.place(),
                    session -> session.describe(statement.sql().sql(), plan.placeholderTypes())
                            .thenAccept(plan::verify));
        });
    }

    private void ask(Place place, Function<Session, CompletableFuture<Void>> question) {
        try {
            CompletableFuture.supplyAsync(queries::session, loop)
                    .thenComposeAsync(question, loop)
                    .join();
        } catch (CompletionException failure) {
            if (failure.getCause() instanceof Mismatch mismatch) {
                report(mismatch);
            } else {
                problems.add(new Problem(
                        Severity.ERROR, place, "", RelayError.from(failure).fullText()));
            }
        }
    }

    private void report(Mismatch mismatch) {
        problems.add(new Problem(Severity.ERROR, mismatch.place(), "", mismatch.getMessage()));
    }
}
