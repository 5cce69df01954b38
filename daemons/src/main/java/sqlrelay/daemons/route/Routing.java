package sqlrelay.daemons.route;

/** An instance's way of spreading its clients over members. Any thread may call it. */
public interface Routing {
    /** The policy for one client. Called on its event loop, before the login ends; a RelayError refuses the client. */
    Policy open(Route route);
}
