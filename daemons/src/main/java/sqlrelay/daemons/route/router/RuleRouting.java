package sqlrelay.daemons.route.router;

import java.util.List;
import sqlrelay.config.InstanceConfig;
import sqlrelay.config.RouterRules;
import sqlrelay.daemons.route.Destination;
import sqlrelay.daemons.route.Policy;
import sqlrelay.daemons.route.Route;
import sqlrelay.daemons.route.RouterModule;

/** The routing of {@code <routers>}. A reload changes the rules for every client, from its next statement on. */
final class RuleRouting implements RouterModule.Running {
    private volatile List<Destination> members;
    private volatile List<Rule> rules;

    RuleRouting(InstanceConfig config, List<Destination> members) {
        this.members = members;
        this.rules = compile(config, members);
    }

    @Override
    public Policy open(Route route) {
        return new RulePolicy(route, () -> rules);
    }

    @Override
    public Runnable prepare(InstanceConfig next) {
        return prepare(next, members);
    }

    Runnable prepare(InstanceConfig next, List<Destination> nextMembers) {
        List<Rule> compiled = compile(next, nextMembers);
        return () -> {
            members = nextMembers;
            rules = compiled;
        };
    }

    private static List<Rule> compile(InstanceConfig config, List<Destination> members) {
        List<String> names =
                config.members().stream().map(member -> member.name()).toList();
        return RouterRules.of(config).stream()
                .map(rule -> new Rule(rule, rule.member().isEmpty() ? null : members.get(names.indexOf(rule.member()))))
                .toList();
    }
}
