package sqlrelay.daemons.backend.jdbc.engine;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.database.SqlText;

/** The database objects whose use might leave state on a connection, directly or through the objects that they use. */
public final class RiskyNames {
    public static final RiskyNames NONE = new RiskyNames(Set.of(), Set.of());
    public static final RiskyNames ALL = new RiskyNames(Set.of(Sharing.EVERYTHING), Set.of(Sharing.EVERYTHING));

    private record Code(String name, @Nullable SqlText source, boolean onlyOnWrite) {}

    private final Set<String> toRead;
    private final Set<String> toWrite;

    private RiskyNames(Set<String> toRead, Set<String> toWrite) {
        this.toRead = toRead;
        this.toWrite = toWrite;
    }

    public static RiskyNames read(Engine engine) throws SQLException {
        Sharing sharing = Sharing.of(engine.database);
        List<Code> objects = new ArrayList<>();
        for (String query : sharing.catalog()) {
            read(engine, query, false, objects);
        }
        for (String query : sharing.writeCatalog()) {
            read(engine, query, true, objects);
        }
        RiskyNames names = new RiskyNames(new HashSet<>(), new HashSet<>());
        boolean grew = true;
        while (grew) {
            grew = false;
            for (Code object : objects) {
                grew |= names.add(object, sharing);
            }
        }
        return names;
    }

    private static void read(Engine engine, String query, boolean onlyOnWrite, List<Code> into) throws SQLException {
        try (Statement statement = engine.jdbc.createStatement();
                ResultSet rows = statement.executeQuery(query)) {
            while (rows.next()) {
                String name = rows.getString(1).stripTrailing().toLowerCase(Locale.ROOT);
                String source = rows.getString(2);
                into.add(new Code(name, source == null ? null : SqlText.of(source, engine.rules()), onlyOnWrite));
            }
        }
    }

    private boolean add(Code object, Sharing sharing) {
        SqlText source = object.source();
        boolean risky = source == null
                || !Collections.disjoint(source.words(), sharing.statefulWords())
                || usedBy(source).isPresent();
        // Writing to a view writes to its tables.
        boolean riskyToWrite = risky || (source != null && !Collections.disjoint(toWrite, source.words()));
        boolean grew = risky && !object.onlyOnWrite() && toRead.add(object.name());
        return (riskyToWrite && toWrite.add(object.name())) || grew;
    }

    /** Whether these include every one of the others. */
    public boolean cover(RiskyNames others) {
        return this == others || (covers(toRead, others.toRead) && covers(toWrite, others.toWrite));
    }

    private static boolean covers(Set<String> names, Set<String> others) {
        return names.contains(Sharing.EVERYTHING) || names.containsAll(others);
    }

    /** One risky name that the statement uses. */
    Optional<String> usedBy(SqlText sql) {
        Set<String> names = sql.mayWrite() ? toWrite : toRead;
        return names.contains(Sharing.EVERYTHING) ? Optional.of(Sharing.EVERYTHING) : firstIn(sql, names);
    }

    static Optional<String> firstIn(SqlText sql, Set<String> names) {
        if (!names.isEmpty()) {
            for (String word : sql.words()) {
                if (names.contains(word)) {
                    return Optional.of(word);
                }
            }
        }
        return Optional.empty();
    }
}
