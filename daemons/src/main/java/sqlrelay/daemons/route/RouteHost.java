package sqlrelay.daemons.route;

import sqlrelay.daemons.session.StatementObserver;

/** What the routed clients of one instance share. */
public record RouteHost(Routing routing, StatementObserver observer, Gate gate) {
    public RouteHost(Routing routing, StatementObserver observer) {
        this(routing, observer, new Gate());
    }
}
