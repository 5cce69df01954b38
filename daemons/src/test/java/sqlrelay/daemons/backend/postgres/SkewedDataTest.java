package sqlrelay.daemons.backend.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.daemons.frontend.postgres.Wire;
import sqlrelay.daemons.pgwire.PgErrors;
import sqlrelay.testkit.PostgresDatabase;
import sqlrelay.testkit.PostgresServer;

/** Where the best plan depends on the value, each run gets the plan that it would get directly. */
class SkewedDataTest {
    private static final Pattern SCAN = Pattern.compile("(Seq|Index|Index Only|Bitmap \\w+) Scan( using \\w+)?");
    private static final List<String> CONDITIONS = List.of("kind = ?", "tenant = ?", "id > ?", "serial_no = ?");

    @Test
    void noRunGetsThePlanOfAnothersValue() throws IOException {
        PostgresDatabase database = PostgresServer.shared().createDatabase();
        database.execute(
                """
                create table events (id int primary key, kind int, tenant int, serial_no int, v int);
                insert into events select n, rare, rare, rare, n
                    from generate_series(1, 4000) n, lateral (select case when n > 3600 then n else 0 end rare) r;
                create index on events (kind);
                create unique index on events (tenant, id);
                create unique index on events (serial_no) where serial_no > 0;
                analyze events""", "alter database %s set session_preload_libraries = auto_explain".formatted(database.name()));
        String[] explaining = {"auto_explain.log_min_duration", "0", "auto_explain.log_level", "notice"};
        try (RunningRelay relay = RunningRelay.inFrontOf(database).poolSize(1).start();
                Wire a = Wire.to(database, explaining);
                Wire b = Wire.to(database, explaining);
                Wire relayedA = Wire.to(relay, explaining);
                Wire relayedB = Wire.to(relay, explaining)) {
            for (String condition : CONDITIONS) {
                String sql = "select sum(v) from events where " + condition;
                List<String> direct = plans(sql, a, b);
                assertThat(direct).as(condition).anyMatch(plan -> plan.contains("Seq"));
                assertThat(direct).as(condition).anyMatch(plan -> plan.contains("Index"));
                assertThat(plans(sql, relayedA, relayedB)).as(condition).isEqualTo(direct);
            }
        }
    }

    /** One client runs it until the server would settle on a plan; then the other, with a rare and the common value. */
    private static List<String> plans(String sql, Wire first, Wire second) throws IOException {
        List<String> plans = new ArrayList<>();
        for (Wire client : List.of(first, second)) {
            client.drop('S', "s").parse("s", sql.replace("?", "$1")).sync().untilReady();
            for (int run = 0; run < 8; run++) {
                String value = client == first || run % 2 == 1 ? "0" : "3999";
                plans.add(plan(client.query(sql.replace("?", value))));
                plans.add(plan(client.run(sql.replace("?", "$1"), value).sync()));
                plans.add(plan(client.bind("", "s", value).execute("", 0).sync()));
            }
        }
        return plans;
    }

    private static String plan(Wire client) throws IOException {
        List<String> scans = new ArrayList<>();
        for (ByteBuf reply = client.nextMessage(); reply.getByte(0) != 'Z'; reply = client.nextMessage()) {
            if (reply.getByte(0) == 'N') {
                SCAN.matcher(PgErrors.read(reply).getMessage()).results().forEach(scan -> scans.add(scan.group()));
            }
        }
        return scans.toString();
    }
}
