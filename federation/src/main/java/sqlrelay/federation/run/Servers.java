package sqlrelay.federation.run;

import io.netty.channel.EventLoop;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import sqlrelay.daemons.database.Database;
import sqlrelay.daemons.session.Session;
import sqlrelay.federation.Shards;
import sqlrelay.federation.value.Errors;

/** One client's way to the servers that its queries can read. */
public interface Servers {
    /**
     * A database, or a set of shards.
     *
     * @param servers their names; all have the same tables
     * @param isAllowed whether this client's login may use it
     */
    record Source(String name, Database database, List<String> servers, boolean isAllowed) {}

    EventLoop loop();

    List<Source> sources();

    /** Asked for on the loop. */
    Session session(int source, int server);

    /** The shards, if they are the only source and its tables are named without it. */
    Optional<Shards> shards();

    /** The client's time zone, if its sessions don't have it; or empty. */
    default String timeZone() {
        return "";
    }

    /** Told, on any thread, before rows are stored in a source. It throws to refuse them. */
    default void onWrite(int source) {}

    static Servers of(Shards shards) {
        return new OfShards(shards, List.of(new Source("", Database.POSTGRESQL, shards.names(), true)));
    }

    /** The first PostgreSQL source that the client may use, whose collation, time zone and functions the answers have. */
    default Optional<Integer> reference() {
        return IntStream.range(0, sources().size())
                .filter(at -> sources().get(at).isAllowed() && sources().get(at).database() == Database.POSTGRESQL)
                .boxed()
                .findFirst();
    }

    /** The source that a table's name begins with. PostgreSQL's own catalogs are the reference's. */
    default int sourceOf(List<String> table) {
        for (int at = 0; at < sources().size() && (table.size() == 2 || table.size() == 3); at++) {
            Source source = sources().get(at);
            if (source.name().equals(table.get(0))) {
                if (!source.isAllowed()) {
                    throw Errors.of(
                            "42501",
                            "permission denied for source " + source.name(),
                            "Add your login to the users of its instance.");
                }
                return at;
            }
        }
        List<String> names =
                sources().stream().filter(Source::isAllowed).map(Source::name).toList();
        return reference()
                .filter(any -> isSystemTable(table))
                .orElseThrow(() -> Errors.of(
                        "42P01",
                        "relation \"" + String.join(".", table) + "\" does not exist",
                        "Name a table as source.table. Your sources are: " + String.join(", ", names) + "."));
    }

    static boolean isSystemTable(List<String> name) {
        return name.size() == 1
                ? name.get(0).startsWith("pg_")
                : Set.of("pg_catalog", "information_schema").contains(name.get(0));
    }

    /** Shards as one source. */
    record OfShards(Shards given, List<Source> sources) implements Servers {
        @Override
        public EventLoop loop() {
            return given.loop();
        }

        @Override
        public Session session(int source, int server) {
            return given.session(server);
        }

        @Override
        public Optional<Shards> shards() {
            return Optional.of(given);
        }
    }
}
