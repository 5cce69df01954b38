package sqlrelay.federation;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.trino.tpch.CustomerGenerator;
import io.trino.tpch.Distributions;
import io.trino.tpch.LineItemGenerator;
import io.trino.tpch.NationGenerator;
import io.trino.tpch.OrderGenerator;
import io.trino.tpch.PartGenerator;
import io.trino.tpch.PartSupplierGenerator;
import io.trino.tpch.RegionGenerator;
import io.trino.tpch.SupplierGenerator;
import io.trino.tpch.TextPool;
import io.trino.tpch.TpchEntity;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The TPC-H tables at a tiny scale, and the 22 queries. A table's first column is its key. */
public final class Tpch {
    public static final List<String> TABLES =
            List.of("region", "nation", "supplier", "customer", "part", "partsupp", "orders", "lineitem");

    private static final double SCALE = 0.003;
    private static final int ROWS_IN_AN_INSERT = 500;
    private static final Distributions WORDS = Distributions.getDefaultDistributions();
    private static final TextPool TEXT = new TextPool(1 << 20, WORDS);
    private static final Pattern FROM_CLAUSE = Pattern.compile("(?i)\\bFROM\\b[\\w\\s,]*?(?=\\b(WHERE|GROUP|ON)\\b)");
    private static final Pattern TABLE_NAME = Pattern.compile("\\b(" + String.join("|", TABLES) + ")\\b");

    private static final Map<String, String> COLUMNS = Map.of(
            "region", "r_regionkey int primary key, r_name char(25), r_comment varchar(152)",
            "nation", "n_nationkey int primary key, n_name char(25), n_regionkey int, n_comment varchar(152)",
            "supplier", """
                    s_suppkey int primary key, s_name char(25), s_address varchar(40), s_nationkey int,
                    s_phone char(15), s_acctbal decimal(15,2), s_comment varchar(101)""",
            "customer", """
                    c_custkey int primary key, c_name varchar(25), c_address varchar(40), c_nationkey int,
                    c_phone char(15), c_acctbal decimal(15,2), c_mktsegment char(10), c_comment varchar(117)""",
            "part", """
                    p_partkey int primary key, p_name varchar(55), p_mfgr char(25), p_brand char(10),
                    p_type varchar(25), p_size int, p_container char(10), p_retailprice decimal(15,2),
                    p_comment varchar(23)""",
            "partsupp", """
                    ps_partkey int, ps_suppkey int, ps_availqty int, ps_supplycost decimal(15,2),
                    ps_comment varchar(199)""",
            "orders", """
                    o_orderkey int primary key, o_custkey int, o_orderstatus char(1), o_totalprice decimal(15,2),
                    o_orderdate date, o_orderpriority char(15), o_clerk char(15), o_shippriority int,
                    o_comment varchar(79)""",
            "lineitem", """
                    l_orderkey int, l_partkey int, l_suppkey int, l_linenumber int, l_quantity decimal(15,2),
                    l_extendedprice decimal(15,2), l_discount decimal(15,2), l_tax decimal(15,2),
                    l_returnflag char(1), l_linestatus char(1), l_shipdate date, l_commitdate date,
                    l_receiptdate date, l_shipinstruct char(25), l_shipmode char(10), l_comment varchar(44),
                    primary key (l_orderkey, l_linenumber)""");

    /** Made once, since several tests load them. */
    private static final Map<String, List<String>> ROWS = new ConcurrentHashMap<>();

    private Tpch() {}

    /** Creates the table and fills it with INSERTs of many rows, in SQL that PostgreSQL, MariaDB and SQLite share. */
    public static void load(Connection connection, String table) throws SQLException {
        List<String> rows = ROWS.computeIfAbsent(table, Tpch::rows);
        try (Statement statement = connection.createStatement()) {
            statement.execute("create table " + table + " (" + COLUMNS.get(table) + ")");
            if (table.equals("lineitem")) {
                // Without it, one server takes seconds over the queries with correlated subqueries.
                statement.execute("create index lineitem_part on lineitem (l_partkey)");
            }
            for (int from = 0; from < rows.size(); from += ROWS_IN_AN_INSERT) {
                List<String> some = rows.subList(from, Math.min(rows.size(), from + ROWS_IN_AN_INSERT));
                statement.execute("insert into " + table + " values " + String.join(",", some));
            }
        }
    }

    /** A query, numbered from 1, with each table's name passed through the function. */
    public static String query(int number, UnaryOperator<String> tableName) {
        String sql = resource("/io/trino/tpch/queries/q" + number + ".sql")
                .replaceAll("--.*\n", "")
                .replaceAll("(?s)CREATE OR REPLACE VIEW revenue AS(.*?);", "WITH revenue AS ($1)")
                .replace(";", "");
        // At this scale the standard values match no rows.
        sql = switch (number) {
            case 7 -> sql.replace("FRANCE", "PERU").replace("GERMANY", "CANADA");
            case 11, 21 -> sql.replace("GERMANY", "PERU").replace("SAUDI ARABIA", "PERU");
            case 17 -> sql.replace("AND p_container = 'MED BOX'", "");
            case 18 -> sql.replace("300", "250");
            default -> sql;
        };
        return FROM_CLAUSE
                .matcher(sql)
                .replaceAll(from -> TABLE_NAME.matcher(from.group()).replaceAll(name -> tableName.apply(name.group())));
    }

    private static List<String> rows(String table) {
        Iterable<? extends TpchEntity> entities =
                switch (table) {
                    case "region" -> new RegionGenerator(WORDS, TEXT);
                    case "nation" -> new NationGenerator(WORDS, TEXT);
                    case "supplier" -> new SupplierGenerator(SCALE, 1, 1, WORDS, TEXT);
                    case "customer" -> new CustomerGenerator(SCALE, 1, 1, WORDS, TEXT);
                    case "part" -> new PartGenerator(SCALE, 1, 1, WORDS, TEXT);
                    case "partsupp" -> new PartSupplierGenerator(SCALE, 1, 1, TEXT);
                    case "orders" -> new OrderGenerator(SCALE, 1, 1, WORDS, TEXT);
                    default -> new LineItemGenerator(SCALE, 1, 1, WORDS, TEXT);
                };
        List<String> rows = new ArrayList<>();
        for (TpchEntity entity : entities) {
            rows.add(Pattern.compile("\\|")
                    .splitAsStream(entity.toLine())
                    .collect(Collectors.joining("','", "('", "')")));
        }
        return rows;
    }

    private static String resource(String name) {
        try (InputStream in = TpchEntity.class.getResourceAsStream(name)) {
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
