package sqlrelay.federation;

import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Seeded queries over tables of awkward values. Each has one right answer, in one order. */
final class RandomQueries {
    static final String COLUMNS = """
            id int primary key, k int, s smallint, b bigint, n decimal(10,2), m decimal(12,4), v varchar(20), c char(5),
            d date, t timestamp, f double precision""";

    private static final List<String> TEXTS =
            List.of("a", "A", "a ", "ab", "Ab", "b", "", " ", "é", "E", "z_%", "it''s", "a\\b", "ß", "😀", "12");

    private enum Sort {
        INTEGER,
        NUMERIC,
        TEXT,
        DATE,
        FLOAT
    }

    private final Random random;
    private final List<String> tables;
    private int aliases;

    RandomQueries(long seed, List<String> tables) {
        this.random = new Random(seed);
        this.tables = tables;
    }

    String rows(int count) {
        return IntStream.rangeClosed(1, count)
                .mapToObj(id -> Stream.of(
                                "" + (random.nextInt(9) - 2),
                                "" + (random.nextInt(200) - 100),
                                "" + (random.nextInt(5) * 3_000_000_000L + random.nextInt(4)),
                                BigDecimal.valueOf(random.nextInt(40) * 25L - 200, 2)
                                        .toString(),
                                BigDecimal.valueOf(random.nextInt(2_000_000) - 500_000L, 4)
                                        .toPlainString(),
                                text(),
                                text(),
                                "'" + date() + "'",
                                "'" + date() + pick(" 00:00:00", " 08:05:00.25", " 23:59:59") + "'",
                                "" + (random.nextInt(64) - 16) / 4.0)
                        .map(value -> random.nextInt(8) == 0 ? "null" : value)
                        .collect(Collectors.joining(", ", "(" + id + ", ", ")")))
                .collect(Collectors.joining(", "));
    }

    String next() {
        aliases = 0;
        List<Sort> sorts =
                Stream.generate(this::sort).limit(1 + random.nextInt(3)).toList();
        List<String> tieBreakers = new ArrayList<>();
        String query = random.nextInt(8) > 0
                ? select(sorts, false, tieBreakers)
                : select(sorts, true, tieBreakers)
                        + pick(" union ", " union all ", " intersect ", " except ", " except all ")
                        + select(sorts, true, tieBreakers);
        String order = IntStream.rangeClosed(1, sorts.size())
                .mapToObj(at -> at + pick("", "", " desc", " nulls first", " desc nulls last"))
                .collect(Collectors.joining(", "));
        return query + " order by " + order + String.join("", tieBreakers)
                + pick("", "", " limit 7", " limit 5 offset 3");
    }

    /**
     * Equal values may be written differently: 1.0 and 1.00, or char(n)s with more or fewer blanks. Where a server keeps
     * whichever it meets first, they are cast to one form; where it only sorts them, their texts break the tie.
     */
    private String select(List<Sort> sorts, boolean isOperand, List<String> tieBreakers) {
        List<String> from = new ArrayList<>(List.of(alias()));
        StringBuilder tail = new StringBuilder(" from " + table() + " " + from.get(0));
        for (int joins = pick(0, 0, 1, 1, 2); joins > 0; joins--) {
            String kind = pick(" join ", " join ", " left join ", " right join ", " full join ");
            String added = alias();
            String key = pick("id", "id", "k", "v", "c", "n", "d");
            tail.append(kind + table() + " " + added + " on " + added + "." + key + " = " + pick(from) + "."
                    + (key.equals("id") ? pick("id", "k") : key));
            from.add(added);
            tail.append(random.nextInt(4) == 0 && !kind.contains("full") ? " and " + comparison(from, 0) : "");
        }
        tail.append(random.nextInt(4) > 0 ? " where " + condition(from, 2) : "");
        int shape = random.nextInt(10);
        List<String> items = new ArrayList<>();
        List<String> keys = new ArrayList<>();
        for (Sort sort : sorts) {
            if (shape < 4 && (!keys.isEmpty() || random.nextInt(3) == 0)) {
                items.add(aggregate(sort, from, true));
            } else if (shape == 4 && random.nextBoolean()) {
                items.add(aggregate(sort, from, false) + " over (" + pick("", "partition by " + column(sort(), from))
                        + pick("", " order by " + column(sort(), from)) + ")");
            } else if (shape == 5 && sort == Sort.INTEGER) {
                items.add(pick("rank", "dense_rank") + "() over (order by " + value(sort(), from, 1) + pick("", " desc")
                        + ")");
            } else {
                items.add(value(sort, from, 2));
                keys.add(Integer.toString(items.size()));
            }
        }
        for (int at = 0; at < items.size(); at++) {
            String item = items.get(at);
            boolean isMerged = isOperand || shape == 6 || (shape < 4 && keys.contains(Integer.toString(at + 1)));
            if (sorts.get(at) == Sort.TEXT && isOperand) {
                items.set(at, "(" + item + ")::text");
            } else if (sorts.get(at) == Sort.NUMERIC && (isOperand || item.contains(" / 7") || item.contains("avg("))) {
                if (isMerged) {
                    items.set(at, "(" + item + ")::numeric(38,9)");
                } else {
                    tieBreakers.add(", length((" + item + ")::text)");
                }
            }
        }
        if (shape < 4 && !keys.isEmpty()) {
            tail.append(" group by " + String.join(", ", keys));
            tail.append(
                    pick("", "", " having count(*) > 1", " having " + aggregate(Sort.NUMERIC, from, true) + " > 1.5"));
        }
        return "select " + (shape == 6 ? "distinct " : "") + String.join(", ", items) + tail;
    }

    private String aggregate(Sort sort, List<String> from, boolean mayBeDistinct) {
        String distinct = mayBeDistinct ? pick("", "", "distinct ") : "";
        String call =
                switch (sort) {
                    case INTEGER ->
                        pick(
                                "count(*)",
                                "count(" + distinct + value(sort(), from, 1) + ")",
                                "sum(" + distinct + pick(from) + ".k)",
                                "max(" + value(sort, from, 1) + ")");
                    case NUMERIC ->
                        pick("sum(", "avg(")
                                + pick(value(sort, from, 1), distinct + column(pick(sort, Sort.INTEGER), from)) + ")";
                    case FLOAT -> pick("sum(", "avg(", "min(") + column(sort, from) + ")";
                    case TEXT, DATE -> pick("min(", "max(") + value(sort, from, 1) + ")";
                };
        return call + (random.nextInt(6) == 0 ? " filter (where " + comparison(from, 0) + ")" : "");
    }

    private String condition(List<String> from, int depth) {
        Sort sort = sort();
        String inner = alias();
        String rows = " from " + table() + " " + inner + " where ";
        String correlated =
                rows + inner + "." + pick("k", "id") + pick(" = ", " = ", " < ") + pick(from) + "." + pick("k", "id");
        return switch (depth == 0 ? 0 : random.nextInt(12)) {
            case 1, 2 -> "(" + condition(from, depth - 1) + pick(" and ", " or ") + condition(from, depth - 1) + ")";
            case 3 -> "not " + condition(from, depth - 1);
            case 4 ->
                pick("", "not ") + "exists (select 1" + correlated + " and " + comparison(List.of(inner), 0) + ")";
            case 5 ->
                column(sort, from) + pick(" in", " not in", " > all", " <= any") + " (select "
                        + column(sort, List.of(inner)) + rows + comparison(List.of(inner), 0) + ")";
            case 6 ->
                column(Sort.NUMERIC, from) + " > (select "
                        + aggregate(pick(Sort.NUMERIC, Sort.INTEGER), List.of(inner), true) + correlated + ")";
            default -> comparison(from, 1);
        };
    }

    private String comparison(List<String> from, int depth) {
        Sort sort = sort();
        String value = value(sort, from, depth);
        return switch (random.nextInt(8)) {
            case 0 -> value + pick(" is null", " is not null");
            case 1 ->
                value + pick(" in (", " not in (") + literal(sort) + ", " + literal(sort) + ", "
                        + pick(literal(sort), literal(sort), "null") + ")";
            case 2 -> value + " between " + literal(sort) + " and " + literal(sort);
            case 3 ->
                column(Sort.TEXT, from)
                        + pick(" like ", " not like ", " ilike ")
                        + pick("'a%'", "'_'", "'%b'", "'a    '", "'%\\_%'", "'É%'");
            case 4 -> value + pick(" = ", " < ", " is distinct from ") + column(sort, from);
            default -> value + pick(" = ", " <> ", " < ", " >= ") + literal(sort);
        };
    }

    /** No numeric or text is chosen among others, so only division makes its form vary from row to row. */
    private String value(Sort sort, List<String> from, int depth) {
        if (depth == 0 || random.nextInt(3) == 0) {
            return column(sort, from);
        }
        Function<Sort, String> of = other -> value(other, from, depth - 1);
        String own = of.apply(sort);
        if (random.nextInt(6) == 0 && sort != Sort.NUMERIC && sort != Sort.TEXT) {
            return pick(
                    "coalesce(" + own + ", " + literal(sort) + ")",
                    "case when " + comparison(from, 0) + " then " + own + " else " + of.apply(sort) + " end",
                    "nullif(" + own + ", " + literal(sort) + ")",
                    "greatest(" + own + ", " + of.apply(sort) + ")");
        }
        return switch (sort) {
            case INTEGER ->
                pick(
                        "(" + own + pick(" + ", " - ") + of.apply(sort) + ")",
                        "(" + own + pick(" / 3", " % 4", " * 2") + ")",
                        "abs(" + own + ")",
                        "length(" + of.apply(Sort.TEXT) + ")",
                        "(" + of.apply(pick(Sort.NUMERIC, Sort.FLOAT)) + ")::bigint");
            case NUMERIC ->
                pick(
                        "(" + own + pick(" + ", " * ", " - ") + of.apply(pick(sort, Sort.INTEGER)) + ")",
                        "(" + own + " / nullif(" + column(pick(sort, Sort.INTEGER), from) + ", 0))::numeric(30,9)",
                        "(" + own + " / 7)",
                        pick("round(", "trunc(") + own + ", 1)",
                        "extract(" + pick("year", "month", "dow") + " from " + of.apply(Sort.DATE) + ")");
            case TEXT ->
                pick(
                        "(" + own + " || " + of.apply(pick(sort, Sort.INTEGER, Sort.NUMERIC)) + ")",
                        pick("upper(", "lower(", "trim(", "md5(") + own + ")",
                        "substr(" + own + ", " + pick("1, 1", "2", "0, 2") + ")",
                        "(" + of.apply(pick(Sort.DATE, sort)) + ")::text");
            case DATE ->
                pick(
                        "(" + own + pick(" + interval '1 month')", " - interval '36 hours')"),
                        "(" + own + ")::date",
                        "date_trunc('month', " + pick(from) + ".t)",
                        "(" + pick(from) + ".d + 3)");
            case FLOAT ->
                pick(
                        "(" + own + " + " + of.apply(pick(sort, Sort.INTEGER)) + ")",
                        "(" + own + " / 3)",
                        "(" + of.apply(Sort.NUMERIC) + ")::float8");
        };
    }

    private String column(Sort sort, List<String> from) {
        return pick(from) + "."
                + switch (sort) {
                    case INTEGER -> pick("id", "k", "k", "s", "b");
                    case NUMERIC -> pick("n", "m");
                    case TEXT -> pick("v", "c");
                    case DATE -> pick("d", "t");
                    case FLOAT -> "f";
                };
    }

    private String literal(Sort sort) {
        return switch (sort) {
            case INTEGER -> Integer.toString(random.nextInt(9) - 2);
            case NUMERIC, FLOAT -> pick("0", "1.5", "-0.25", "3.000", "7");
            case TEXT -> text();
            case DATE -> pick("date ", "") + "'" + date() + "'";
        };
    }

    private String text() {
        return "'" + pick(TEXTS) + "'";
    }

    private LocalDate date() {
        return LocalDate.of(2023, 12, 31).plusDays(random.nextInt(8) * 31L);
    }

    private Sort sort() {
        return pick(
                Sort.INTEGER, Sort.INTEGER, Sort.NUMERIC, Sort.NUMERIC, Sort.TEXT, Sort.TEXT, Sort.DATE, Sort.FLOAT);
    }

    private String table() {
        return pick(tables);
    }

    private String alias() {
        return "x" + aliases++;
    }

    @SafeVarargs
    private <T> T pick(T... choices) {
        return choices[random.nextInt(choices.length)];
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
