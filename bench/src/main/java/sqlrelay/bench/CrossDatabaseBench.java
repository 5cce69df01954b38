package sqlrelay.bench;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.apache.calcite.adapter.jdbc.JdbcSchema;
import org.apache.calcite.jdbc.CalciteConnection;
import org.apache.calcite.schema.SchemaPlus;
import sqlrelay.testkit.MariaDbServer;
import sqlrelay.testkit.Ports;
import sqlrelay.testkit.PostgresServer;
import sqlrelay.testkit.TestDatabase;

/**
 * Joins of orders in MariaDB with employees in PostgreSQL. The case "joins" races Calcite's JDBC adapter, and "spill"
 * takes twenty million rows through a small heap and engine.
 */
public final class CrossDatabaseBench {
    private static final int ORDERS = Integer.getInteger("bench.orders", 2_000_000);
    private static final int EMPLOYEES = 1000;
    private static final String ORDER_ROWS =
            "select seq as id, cast(seq * 7919 %% %d + 1 as signed) as sellerid, cast(seq * 31 %% 100000 / 100 as decimal(10,2)) as amount from seq_1_to_%d";

    private record Case(String name, String sql) {}

    private static final List<Case> JOINS = List.of(
            new Case("Totals for each seller", """
                    select e.name, o.subtotal from hr.employees e,
                    (select sellerid, sum(amount) subtotal from shop.orders group by sellerid) o where o.sellerid = e.eid"""),
            new Case("A selective join", """
                    select e.name, o.id, o.amount from hr.employees e join shop.orders o on o.sellerid = e.eid
                    where e.name = 'seller 7'"""),
            new Case("A join that can't be reduced", """
                    select e.dept, count(*), sum(o.amount) from hr.employees e join shop.orders o on o.sellerid = e.eid
                    where o.amount > e.quota group by e.dept"""));

    private CrossDatabaseBench() {}

    public static void main(String[] arguments) throws Exception {
        try (PostgresServer postgres = PostgresServer.start().withUsualLogins();
                MariaDbServer mariadb = MariaDbServer.start("innodb_buffer_pool_size=512M")) {
            TestDatabase hr = postgres.createDatabase();
            TestDatabase shop = mariadb.createDatabase();
            hr.execute(
                    "create table employees (eid int primary key, name varchar(30), dept int, quota numeric(10,2))",
                    "insert into employees select n, 'seller ' || n, n % 20, n % 900 from generate_series(1, "
                            + EMPLOYEES + ") n",
                    "analyze");
            int port = Ports.free();
            try (RelayProcess process = new RelayProcess(xml(hr, shop, port), port, "-Xmx256m");
                    Connection relay = DriverManager.getConnection(
                            "jdbc:postgresql://127.0.0.1:" + port + "/all", "bench", "bench")) {
                if (Race.isChosen(arguments, "joins")) {
                    joins(relay, hr, shop);
                }
                if (Race.isChosen(arguments, "spill")) {
                    spill(relay, shop, process);
                }
            }
        }
    }

    private static void joins(Connection relay, TestDatabase hr, TestDatabase shop) throws Exception {
        shop.execute(
                "create table orders (id int primary key, sellerid int, amount decimal(10,2))",
                "insert into orders " + ORDER_ROWS.formatted(EMPLOYEES, ORDERS),
                "create index by_seller on orders (sellerid, amount)",
                "analyze table orders");
        System.out.println("| Query | Relay, ms | Calcite, ms | Ratio |\n|---|---|---|---|");
        try (Connection calcite = calcite(hr, shop)) {
            for (Case join : JOINS) {
                if (!rows(relay, join.sql()).equals(rows(calcite, join.sql()))) {
                    throw new AssertionError("the answers differ: " + join.name());
                }
                Race<Double> race = new Race<Double>()
                        .add("relay", () -> millis(relay, join.sql()))
                        .add("calcite", () -> millis(calcite, join.sql()))
                        .run();
                double ours = race.median("relay", time -> time);
                double theirs = race.median("calcite", time -> time);
                System.out.printf("| %s | %.0f | %.0f | %.1f |%n", join.name(), ours, theirs, theirs / ours);
            }
        }
    }

    /** The rows come from a view that generates them, since only the relay's memory is in question. */
    private static void spill(Connection relay, TestDatabase shop, RelayProcess process) throws Exception {
        long count = 10L * ORDERS;
        shop.execute("create view history as select cast(id as signed) as id, sellerid, amount from ("
                + ORDER_ROWS.formatted(EMPLOYEES, count) + ") o");
        String sql = """
                select count(*), count(distinct h.id * 2 + e.dept * 100000000000), sum(h.amount)
                from shop.history h join hr.employees e on e.eid = h.sellerid and h.amount >= e.quota - 900""";
        long start = System.nanoTime();
        List<String> answer = rows(relay, sql);
        if (!answer.get(0).startsWith(count + " " + count + " ")) {
            throw new AssertionError("the answer is wrong: " + answer);
        }
        System.out.printf(
                "%d rows joined and told apart in %.1f s; the relay's peak resident size was %d MB%n",
                count, (System.nanoTime() - start) / 1e9, process.megabytes("VmHWM"));
    }

    private static Connection calcite(TestDatabase hr, TestDatabase shop) throws SQLException {
        Connection connection = DriverManager.getConnection("jdbc:calcite:lex=JAVA");
        SchemaPlus root = connection.unwrap(CalciteConnection.class).getRootSchema();
        Map.of("hr", hr, "shop", shop)
                .forEach((name, database) -> root.add(
                        name,
                        JdbcSchema.create(
                                root,
                                name,
                                JdbcSchema.dataSource(database.jdbcUrl(), null, database.user(), database.password()),
                                null,
                                null)));
        return connection;
    }

    private static double millis(Connection connection, String sql) throws SQLException {
        long start = System.nanoTime();
        rows(connection, sql);
        return (System.nanoTime() - start) / 1e6;
    }

    private static List<String> rows(Connection connection, String sql) throws SQLException {
        List<String> rows = new ArrayList<>();
        try (Statement statement = connection.createStatement();
                ResultSet results = statement.executeQuery(sql)) {
            while (results.next()) {
                StringJoiner row = new StringJoiner(" ");
                for (int column = 1; column <= results.getMetaData().getColumnCount(); column++) {
                    row.add(results.getString(column));
                }
                rows.add(row.toString());
            }
        }
        Collections.sort(rows);
        return rows;
    }

    private static String xml(TestDatabase hr, TestDatabase shop, int port) {
        return """
                <instances>
                <instance id="all" dbase="router" enginememory="256"><listeners>%s</listeners>
                <users><user user="bench" password="bench"/></users>
                <sources><source name="hr" instance="hr"/><source name="shop" instance="shop"/></sources></instance>
                <instance id="hr" dbase="%s"><connections><connection string="%s"/></connections></instance>
                <instance id="shop" dbase="%s"><connections><connection string="%s"/></connections></instance>
                </instances>
                """.formatted(
                        RelayProcess.listener("postgresql", port),
                        hr.dbase(),
                        hr.connectString(),
                        shop.dbase(),
                        shop.connectString());
    }
}
