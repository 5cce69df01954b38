package sqlrelay.federation.run;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import sqlrelay.federation.algebra.Dialect;

/**
 * Several queries as one statement, so that the server answers them all from one snapshot. Each row has its query's
 * number, and then the columns of every query, which are NULL for the others.
 *
 * @param widths how many columns each query has
 */
record Joint(List<String> queries, List<Integer> widths) {
    String sql(Dialect dialect) {
        StringJoiner branches = new StringJoiner(" UNION ALL ");
        // A first branch without rows gives the columns their types, which the NULLs of the next two would make text.
        // The other databases need none, and join only about 60 tables.
        if (dialect == Dialect.POSTGRES) {
            branches.add("SELECT 0, %s FROM %s WHERE 1 = 0"
                    .formatted(
                            numbers().mapToObj(at -> "q" + at + ".*").collect(joining(", ")),
                            numbers().mapToObj(this::table).collect(joining(", "))));
        }
        numbers().mapToObj(this::branch).forEach(branches::add);
        return branches.toString();
    }

    /** Gives each query's consumer its own rows and columns of a batch. */
    void deal(Batch mixed, List<Consumer<Batch>> consumers) {
        List<Batch> dealt = new ArrayList<>();
        widths.forEach(width -> dealt.add(new Batch(width)));
        for (int row = 0; row < mixed.rows(); row++) {
            mixed.next();
            int own = Integer.parseInt(mixed.text());
            for (int at = 0; at < queries.size(); at++) {
                if (at == own) {
                    dealt.get(at).takeRow(mixed);
                } else {
                    mixed.skip(widths.get(at));
                }
            }
        }
        numbers().forEach(at -> consumers.get(at).accept(dealt.get(at)));
    }

    private String branch(int own) {
        return numbers()
                .mapToObj(at -> at == own ? ", q" + at + ".*" : ", NULL".repeat(widths.get(at)))
                .collect(joining("", "SELECT " + own, " FROM " + table(own)));
    }

    private IntStream numbers() {
        return IntStream.range(0, queries.size());
    }

    private String table(int at) {
        return "(" + queries.get(at) + ") q" + at;
    }
}
