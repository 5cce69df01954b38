package sqlrelay.federation.shard;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Reads and writes whose results do not depend on the order in which a server meets the rows. */
final class RandomStatements {
    /** Tables a and b are sharded alike, c by range, d is a reference table and e is not in the map. */
    static final String MAP = """
            <table name='a' key='k'/><table name='b' key='k'/><table name='d' method='reference'/>
            <table name='c' key='k' method='range'><part shard='s2'/><part shard='s0' from='4'/><part shard='s1' from='9'/></table>""";

    static final List<String> TABLES = List.of("a", "b", "c", "d", "e");

    private final Random random;
    private final List<Object> bound = new ArrayList<>();
    private int aliases;

    RandomStatements(long seed) {
        random = new Random(seed);
    }

    static String definition(String table) {
        return "create table %s (k %s, n int, m numeric(9,2), s text%s)"
                .formatted(
                        table,
                        table.equals("b") ? "bigint" : "int",
                        table.equals("a") || table.equals("d") ? ", primary key (k)" : "");
    }

    /** Those of the last statement. */
    Object[] bound() {
        return bound.toArray();
    }

    String next() {
        bound.clear();
        aliases = 0;
        return switch (random.nextInt(16)) {
            case 0, 1 -> insert();
            case 2 ->
                "insert into %s select %s"
                        .formatted(
                                pick("b", "c", "e"),
                                "x.k + 1, x.n, x.m, x.s from " + table() + " x where x.k = " + number()
                                        + " and x.n < 5");
            case 3, 4 -> update();
            case 5 ->
                "delete from " + table() + " x where " + condition("x") + " and " + condition("x")
                        + pick("", " returning *");
            case 6, 7 -> aggregate();
            case 8 ->
                "select x.k, x.n, x.s from " + table() + " x where " + condition("x") + " order by "
                        + pick("s desc, n, k", "n nulls first, k, s", "k, s, n") + " limit " + random.nextInt(9)
                        + " offset " + random.nextInt(4);
            case 9 ->
                "select k, n from " + table() + " x where " + condition("x")
                        + pick(" union ", " union all ", " except ", " intersect ") + "select k, n from " + table()
                        + " y where " + condition("y");
            default -> join();
        };
    }

    String insert() {
        bound.clear();
        String table = table();
        boolean isKeyed = table.equals("a") || table.equals("d");
        int first = random.nextInt(14);
        String rows = IntStream.range(0, 1 + random.nextInt(4))
                .mapToObj(row -> "(%s, %s, %s, %s)"
                        .formatted(
                                !isKeyed && random.nextInt(9) == 0 ? "null" : spelt((first + 3 * row) % 14),
                                pick("null", "default", "1", "2", "3", "7"),
                                pick("null", "1.5", "2.255", "-10"),
                                pick("null", "'a'", "'B'", "'it''s'", "'é'")))
                .collect(Collectors.joining(", "));
        String conflict =
                isKeyed ? pick("", " on conflict do nothing", " on conflict (k) do update set n = excluded.n + 1") : "";
        return "insert into " + table + " values " + rows + conflict + pick("", " returning *");
    }

    private String update() {
        String table = table();
        String assignment =
                switch (random.nextInt(5)) {
                    case 0 ->
                        table.equals("a") || table.equals("d") ? "s = 'z'" : "k = " + pick("(k + 5) % 14", "n", "3");
                    case 1 ->
                        "n = (select count(*) % 9 from " + table() + " y where y." + column() + " = x." + column()
                                + ")";
                    case 2 -> "m = (select max(m) from " + table() + ")";
                    default -> "n = (n + " + number() + ") % 9";
                };
        return "update " + table + " x set " + assignment + " where " + condition("x") + pick("", " returning k, n");
    }

    private String aggregate() {
        String group = pick("", "x.k", "x.n", "x.s");
        String list = pick(
                "count(*), sum(x.m)", "avg(x.n), min(x.s)", "count(distinct x.n), max(x.k)", "avg(x.m), count(x.s)");
        return "select " + (group.isEmpty() ? "" : group + ", ") + list + " from " + table() + " x where "
                + condition("x") + (group.isEmpty() ? "" : " group by " + group + pick("", " having count(*) > 1"));
    }

    private String join() {
        StringBuilder from = new StringBuilder(table() + " x");
        List<String> names = new ArrayList<>(List.of("x"));
        for (String alias : List.of("y", "z").subList(0, random.nextInt(3))) {
            String other = names.get(random.nextInt(names.size()));
            names.add(alias);
            from.append(pick(" join ", " join ", " left join ", " right join ", " full join "))
                    .append("%s %s on %s.%s = %s.%s".formatted(table(), alias, alias, column(), other, column()))
                    .append(
                            random.nextInt(3) == 0
                                    ? " and " + names.get(random.nextInt(names.size())) + ".k = " + number()
                                    : "");
        }
        String list = names.stream().map(alias -> alias + ".k, " + alias + ".n").collect(Collectors.joining(", "));
        return "select " + list + " from " + from
                + pick("", " where ", " where ")
                        .transform(where ->
                                where.isEmpty() ? "" : where + condition(names.get(random.nextInt(names.size()))));
    }

    private String condition(String alias) {
        String inner = "t" + aliases++;
        return switch (random.nextInt(aliases > 3 ? 6 : 11)) {
            case 0, 1, 2 -> alias + ".k = " + number();
            case 3 -> alias + ".k in (" + number() + ", " + number() + ")";
            case 4 -> alias + "." + column() + pick(" < ", " >= ", " <> ") + number();
            case 5 -> alias + pick(".k is null", ".s = 'a'", ".n is not null");
            case 6 -> "(" + condition(alias) + pick(" or ", " and ") + condition(alias) + ")";
            case 7 -> "not " + condition(alias);
            case 8 ->
                "%s.%s %s (select %s from %s %s where %s)"
                        .formatted(alias, column(), pick("in", "not in"), column(), table(), inner, condition(inner));
            default ->
                "%s (select 1 from %s %s where %s.%s = %s.%s)"
                        .formatted(pick("exists", "not exists"), table(), inner, inner, column(), alias, column());
        };
    }

    private String number() {
        return spelt(random.nextInt(14));
    }

    private String spelt(int number) {
        if (random.nextInt(3) == 0) {
            bound.add(random.nextBoolean() ? (Object) number : (Object) (long) number);
            return "?";
        }
        return pick("%d", "%d", "'%d'", "%d.0", "%d::bigint", "(%d + 0)").formatted(number);
    }

    private String table() {
        return pick("a", "a", "b", "b", "c", "d", "e");
    }

    private String column() {
        return pick("k", "k", "n");
    }

    private String pick(String... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
