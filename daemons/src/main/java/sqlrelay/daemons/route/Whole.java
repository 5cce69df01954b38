package sqlrelay.daemons.route;

import java.util.Set;

/**
 * The one database that a router's members make together, as a neutral client is told of it.
 *
 * @param hasCurrentSchema whether a table can be named without its schema
 * @param systemSchemas those in which the relay keeps tables of its own
 */
public record Whole(String name, boolean hasCurrentSchema, Set<String> systemSchemas) {}
