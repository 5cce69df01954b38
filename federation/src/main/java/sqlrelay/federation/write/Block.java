package sqlrelay.federation.write;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import sqlrelay.federation.value.Type;

/** One SELECT being put together. */
final class Block {
    /**
     * A value in SQL.
     *
     * @param isPlain whether it is a column, or as cheap and harmless to repeat
     */
    record Term(String sql, Type type, boolean isPlain, boolean isNullable) {
        static Term computed(String sql, Type type) {
            return new Term(sql, type, false, true);
        }

        Term nullable() {
            return new Term(sql, type, isPlain, true);
        }
    }

    /** The last clause that it has, of those after which a condition or a join would mean something else. */
    enum Stage {
        FILTERED,
        GROUPED,
        SORTED,
        /** Its values must be computed once, where they are. */
        SEALED
    }

    List<Term> terms;
    String from;
    boolean isJoin;
    final List<String> conditions = new ArrayList<>();
    String ending = "";
    Stage stage = Stage.FILTERED;

    Block(String from, List<Term> terms) {
        this.from = from;
        this.terms = terms;
    }

    boolean isPlain() {
        return terms.stream().allMatch(Term::isPlain);
    }

    /** Its tables, as the right side of a join. */
    String fromAsOperand() {
        return isJoin ? "(" + from + ")" : from;
    }

    String sql() {
        String list = IntStream.range(0, terms.size())
                .mapToObj(at -> terms.get(at).sql() + " AS c" + at)
                .collect(Collectors.joining(", "));
        return sql(list.isEmpty() ? "1 AS c0" : list);
    }

    String sql(String list) {
        return "SELECT " + list + " FROM " + from
                + (conditions.isEmpty() ? "" : " WHERE " + String.join(" AND ", conditions))
                + ending;
    }
}
