package sqlrelay.daemons.route;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.testkit.TestDatabase;

/** A router with a listener of each protocol, over the members "a" and "b". */
public final class Routers {
    /** A statement that has the word on_b, also in a comment, goes to "b". */
    static final String BY_WORD = """
            <router module='regex' connectionid='b'><pattern pattern='on_b'/></router>
            <router module='regex' connectionid='a'><pattern pattern='.*'/></router>""";

    private Routers() {}

    /** Both members serve one database, so answers can be compared with its own. Home is "a". */
    public static RunningRelay overOne(TestDatabase database, String patternForB) {
        String rules = """
                <router module='regex' connectionid='a'><pattern pattern='^(?!%s)'/></router>
                <router module='regex' connectionid='b'><pattern pattern='.*'/></router>""";
        return RunningRelay.start(xml(rules.formatted(patternForB), database, database));
    }

    /** The rules are {@link #BY_WORD}, and "b" replicates to these copies. */
    public static RunningRelay overCopies(TestDatabase a, List<TestDatabase> copies) {
        String first = "string='%s'/>".formatted(copies.get(0).connectString());
        String both = "connectionid='db0' %s<connection connectionid='db1' string='%s'/>"
                .formatted(first, copies.get(1).connectString());
        return RunningRelay.start(xml(BY_WORD, a, copies.get(0))
                .replace("<instance id='b'", "<instance id='b' replication='statement'")
                .replace(first, both));
    }

    static String xml(String rules, TestDatabase a, TestDatabase b) {
        return around(
                """
                <connections>
                  <connection connectionid='a' string='instance=a'/><connection connectionid='b' string='instance=b'/>
                </connections>
                <routers>%s</routers>""".formatted(rules),
                member("a", a.dbase(), a.connectString()) + member("b", b.dbase(), b.connectString()));
    }

    /** The rules are {@link #BY_WORD}, and the way to "b" leads through a second router. */
    static String nested(TestDatabase a, TestDatabase b) {
        String inner = """
                <instance id='inner' dbase='router'><connections><connection connectionid='b' string='instance=b'/></connections>
                  <routers><router module='userlist' connectionid='b'><user user='*'/></router></routers></instance>""";
        return xml(BY_WORD, a, b)
                .replace("instance=b", "instance=inner")
                .replace("</instances>", inner + "</instances>");
    }

    static String around(String routing, String members) {
        return """
                <instances>
                <instance id='%s' dbase='router'>
                <listeners>
                  <listener protocol='postgresql' port='0'/><listener protocol='mysql' port='0'/>
                  <listener protocol='sqlrclient' port='0'/>
                </listeners>
                <users><user user='%s' password='%s'/><user user='other' password='%3$s'/></users>
                %s
                </instance>
                %s
                </instances>""".formatted(RunningRelay.ID, RunningRelay.USER, RunningRelay.PASSWORD, routing, members);
    }

    static String member(String id, String dbase, String connectString) {
        return """
                <instance id='%s' dbase='%s' connections='4' maxconnections='4'>
                <connections><connection string='%s'/></connections></instance>""".formatted(id, dbase, connectString);
    }

    /** Each row of the last statement's result, with commas between its values. */
    static List<String> run(Connection connection, String... statements) throws SQLException {
        List<String> rows = List.of();
        for (String sql : statements) {
            try (java.sql.Statement statement = connection.createStatement()) {
                rows = statement.execute(sql) ? rows(statement.getResultSet()) : List.of();
            }
        }
        return rows;
    }

    private static List<String> rows(ResultSet result) throws SQLException {
        List<String> rows = new ArrayList<>();
        while (result.next()) {
            List<String> values = new ArrayList<>();
            for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
                values.add(result.getString(column));
            }
            rows.add(String.join(",", values));
        }
        return rows;
    }
}
