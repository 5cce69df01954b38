package sqlrelay.federation.run;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.IntFunction;
import org.duckdb.DuckDBDataChunkReader;
import org.duckdb.DuckDBReadableVector;
import org.duckdb.DuckDBWritableVector;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.federation.sql.Template;
import sqlrelay.federation.value.Texts;
import sqlrelay.federation.value.Type;
import sqlrelay.federation.write.Callout;

/** Answers the engine's callouts for one run. The engine's own threads call it. */
final class Callouts implements AutoCloseable {
    private static final int FIRST_ARGUMENT = 2;

    private final List<Callout> callouts;
    private final IntFunction<Channel> servers;
    private final SpillFolder spill;
    private final Map<Type, Ranks> ranks = new HashMap<>();
    private final Set<Type> unranked = new HashSet<>();
    private boolean hasNoRoom;
    private volatile @Nullable RelayError failure;

    /** The function gives the server for an operation's home. */
    Callouts(List<Callout> callouts, IntFunction<Channel> servers, SpillFolder spill) {
        this.callouts = callouts;
        this.servers = servers;
        this.spill = spill;
    }

    /** The error that a callout ended the engine's query with, if one did. */
    Optional<RelayError> failure() {
        return Optional.ofNullable(failure);
    }

    /** Whether the query may meet values whose order only a server knows, and so may have to run again. */
    boolean ranks() {
        return callouts.stream().anyMatch(Callout.Rank.class::isInstance);
    }

    /** Has the servers put all the values met so far in order. Returns false if none was new, and the run was right. */
    synchronized boolean learnRanks() {
        if (unranked.isEmpty() || hasNoRoom) {
            return false;
        }
        failure = null;
        for (Type type : unranked) {
            Ranking.rankAll(requireNonNull(ranks.get(type)), Ranking.Lot.USUAL, values -> denseRanks(type, values));
        }
        unranked.clear();
        return true;
    }

    @Override
    public synchronized void close() {
        ranks.values().forEach(Ranks::close);
        ranks.clear();
    }

    void answer(DuckDBDataChunkReader in, DuckDBWritableVector out) {
        Callout callout = callouts.get(in.vector(1).getInt(0));
        try {
            if (callout instanceof Callout.InJava local) {
                write(computeOrAsk(local, arguments(in, local.arguments())), local.result(), out);
            } else if (callout instanceof Callout.OnServer remote) {
                write(ask(remote, arguments(in, remote.arguments()), (int) in.rowCount()), remote.result(), out);
            } else {
                write(
                        rank(
                                ((Callout.Rank) callout).type(),
                                arguments(in, List.of(Type.TEXT)).get(0)),
                        Type.TEXT,
                        out);
            }
        } catch (RuntimeException problem) {
            failure = RelayError.from(problem);
            throw problem;
        }
    }

    private List<@Nullable String> computeOrAsk(Callout.InJava callout, List<List<@Nullable String>> columns) {
        try {
            return compute(callout, columns);
        } catch (RelayError refusal) {
            if (callout.otherwise() == null) {
                throw refusal;
            }
            return ask(callout.otherwise(), columns, columns.get(0).size());
        }
    }

    private static List<@Nullable String> compute(Callout.InJava callout, List<List<@Nullable String>> columns) {
        List<@Nullable String> results = new ArrayList<>();
        List<String> row = new ArrayList<>();
        while (results.size() < columns.get(0).size()) {
            row.clear();
            for (List<@Nullable String> column : columns) {
                String value = column.get(results.size());
                if (value != null) {
                    row.add(value);
                }
            }
            results.add(row.size() < columns.size() ? null : callout.code().apply(row));
        }
        return results;
    }

    /** One round trip for the whole chunk of rows. */
    private List<@Nullable String> ask(Callout.OnServer callout, List<List<@Nullable String>> columns, int count) {
        StringBuilder from = new StringBuilder("generate_series(1, " + count + ")");
        StringBuilder names = new StringBuilder("n");
        for (int at = 0; at < columns.size(); at++) {
            from.append(", unnest($").append(at + 1).append("::text[])");
            names.append(", a").append(at);
        }
        String value = Template.fill(
                callout.template(),
                (index, form) -> "(u.a" + index + callout.arguments().get(index).castSuffix() + ")");
        String sql = "SELECT " + value + " FROM ROWS FROM (" + from + ") u (" + names + ") ORDER BY u.n";
        List<@Nullable String> results = new ArrayList<>();
        servers.apply(callout.home())
                .rows(sql, columns.stream().map(Callouts::array).toArray(String[]::new))
                .forEach(row -> results.add(row.get(0)));
        return results;
    }

    private int[] denseRanks(Type type, List<String> values) {
        String sql = "SELECT dense_rank() OVER (ORDER BY v" + type.castSuffix()
                + ") FROM unnest($1::text[]) WITH ORDINALITY u (v, n) ORDER BY n";
        return servers.apply(type.home()).rows(sql, array(values)).stream()
                .mapToInt(row -> Integer.parseInt(requireNonNull(row.get(0))))
                .toArray();
    }

    private synchronized List<@Nullable String> rank(Type type, List<@Nullable String> values) {
        if (hasNoRoom) {
            throw EngineErrors.noRoomToSpill();
        }
        Ranks known = ranks.computeIfAbsent(type, any -> new Ranks(spill));
        List<@Nullable String> results = new ArrayList<>();
        try {
            for (String value : values) {
                int rank = value == null ? Ranks.UNRANKED : known.rankOf(value);
                if (rank == Ranks.UNRANKED && value != null) {
                    unranked.add(type);
                }
                results.add(rank == Ranks.UNRANKED ? null : Integer.toString(rank));
            }
        } catch (RelayError full) {
            hasNoRoom = true;
            throw full;
        }
        return results;
    }

    private static List<List<@Nullable String>> arguments(DuckDBDataChunkReader in, List<Type> types) {
        List<List<@Nullable String>> columns = new ArrayList<>();
        for (Type type : types) {
            DuckDBReadableVector vector = in.vector(FIRST_ARGUMENT + (long) columns.size());
            List<@Nullable String> values = new ArrayList<>((int) in.rowCount());
            for (long row = 0; row < in.rowCount(); row++) {
                values.add(vector.isNull(row) ? null : Texts.fromEngine(vector.getString(row), type));
            }
            columns.add(values);
        }
        return columns;
    }

    private static void write(List<@Nullable String> values, Type type, DuckDBWritableVector out) {
        out.setStrings(
                0,
                values.stream()
                        .map(value -> value == null ? null : Texts.toEngine(value, type))
                        .toArray(String[]::new));
    }

    private static String array(List<? extends @Nullable String> values) {
        StringJoiner array = new StringJoiner(",", "{", "}");
        values.forEach(value -> array.add(
                value == null ? "NULL" : '"' + value.replace("\\", "\\\\").replace("\"", "\\\"") + '"'));
        return array.toString();
    }
}
