package sqlrelay.config;

/**
 * An instance that a router sends work to.
 *
 * @param name what the router calls it: the connectionid for {@code <routers>}, and otherwise the instance's id
 * @param user whom the member takes the router's clients for; empty for their own logins
 */
public record MemberConfig(String name, InstanceConfig instance, String user) {}
