package sqlrelay.federation.algebra;

import sqlrelay.daemons.database.Database;

/**
 * A source, as a place where part of a query can run. All shards together are one site.
 *
 * @param sharesLocality whether it is PostgreSQL and treats text as the answer must
 */
public record Site(int source, Database database, boolean sharesLocality) {
    public Dialect dialect() {
        return Dialect.of(database);
    }
}
