package sqlrelay.federation.source;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import sqlrelay.config.Elements;
import sqlrelay.config.InstanceConfig;
import sqlrelay.config.SourceSettings;
import sqlrelay.config.control.PlannerStatus;
import sqlrelay.daemons.backend.BackendContext;
import sqlrelay.daemons.database.Databases;
import sqlrelay.daemons.route.Destination;
import sqlrelay.daemons.route.Policy;
import sqlrelay.daemons.route.Route;
import sqlrelay.daemons.route.RouterModule;
import sqlrelay.daemons.route.Whole;
import sqlrelay.daemons.session.Client;
import sqlrelay.federation.Planner;
import sqlrelay.federation.run.Servers;

/** A running router over sources. */
final class SourceRouter implements RouterModule.Running {
    private final List<Destination> members;
    private final Planner planner;
    private final Whole whole;
    private volatile List<String> names;

    private SourceRouter(BackendContext context, List<Destination> members) {
        this.members = members;
        this.planner = new Planner(context);
        this.whole = new Whole(context.config().get().id(), false, Set.of());
        this.names = namesOf(context.config().get());
    }

    static RouterModule.Running of(BackendContext context, List<Destination> members) {
        return new SourceRouter(context, members);
    }

    @Override
    public Policy open(Route route) {
        SourcePolicy policy = new SourcePolicy(this, route);
        policy.home();
        return policy;
    }

    @Override
    public Runnable prepare(InstanceConfig next) {
        planner.requireSameLimits(next);
        return () -> {
            names = namesOf(next);
            planner.invalidate();
        };
    }

    @Override
    public Optional<Whole> whole() {
        return Optional.of(whole);
    }

    @Override
    public void close() {
        planner.close();
    }

    @Override
    public PlannerStatus planner() {
        return planner.status();
    }

    Planner queries() {
        return planner;
    }

    Destination member(int source) {
        return members.get(source);
    }

    /** The sources as they are for this login now. */
    List<Servers.Source> sourcesFor(Client client) {
        List<String> current = names;
        return IntStream.range(0, members.size())
                .mapToObj(at -> new Servers.Source(
                        current.get(at),
                        Databases.of(members.get(at).config()),
                        List.of(current.get(at)),
                        client.isRelay()
                                || admits(
                                        members.get(at).config(),
                                        client.identity().user())))
                .toList();
    }

    /** An instance with no users and no listener is there for its routers alone, and takes all of their clients. */
    private static boolean admits(InstanceConfig member, String login) {
        boolean listsUsers = !member.section().children(Elements.USER).isEmpty()
                || !member.section().children(Elements.AUTH).isEmpty();
        return (!listsUsers && member.listeners().isEmpty())
                || member.users().stream()
                        .anyMatch(user ->
                                user.name().equals(login) && user.validUntil().isAfter(Instant.now()));
    }

    private static List<String> namesOf(InstanceConfig router) {
        return SourceSettings.sources(router.section()).stream()
                .map(SourceSettings::nameOf)
                .toList();
    }
}
