package sqlrelay.daemons.frontend.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.testkit.Command;
import sqlrelay.testkit.MariaDbServer;
import sqlrelay.testkit.TestDatabase;

/** MariaDB's own tools, and sysbench, through the relay to MariaDB. */
class StockToolsTest {
    private static final String SCHEMA = """
            create table things (id int auto_increment primary key, label varchar(20), bytes blob, made datetime(3));
            insert into things values (1, 'it''s \\\\ é😀', x'00ff275c', '2024-03-09 08:05:00.250'), (2, null, '', null);
            create view labels as select label from things;
            create trigger stamp before insert on things for each row set new.label = upper(new.label);
            create procedure counted(out n int) select count(*) into n from things;
            """;

    private static RunningRelay inFrontOf(TestDatabase database) {
        return RunningRelay.inFrontOf(database).listener("mysql").poolSize(2).start();
    }

    private static String dump(RunningRelay relay, TestDatabase database, String locking) {
        String name = database.queryText("select database()");
        return Clients.program("mariadb-dump", relay, "--routines", "--hex-blob", "--skip-comments", locking, name)
                .output();
    }

    @Test
    void aDumpRestoresToTheSameDatabase() {
        TestDatabase original = MariaDbServer.shared().createDatabase();
        TestDatabase copy = MariaDbServer.shared().createDatabase();
        try (RunningRelay source = inFrontOf(original);
                RunningRelay target = inFrontOf(copy)) {
            assertThat(Clients.mariadb(source, SCHEMA)).isEmpty();
            String dump = dump(source, original, "--single-transaction");
            assertThat(Clients.mariadb(target, dump)).isEmpty();

            assertThat(dump(target, copy, "--lock-tables"))
                    .contains("counted", "stamp")
                    .isEqualTo(dump);
            assertThat(copy.queryText("select concat(label, hex(bytes)) from things"))
                    .isEqualTo("it's \\ é😀00FF275C");
        }
    }

    @Test
    void aFileIsLoadedOnlyFromAClientThatOffersFiles(@TempDir Path folder) throws IOException {
        TestDatabase database = MariaDbServer.shared().createDatabase();
        database.execute("create table loaded (n int)");
        String load = "load data local infile '%s' into table loaded"
                .formatted(Files.writeString(folder.resolve("numbers"), "1\n2\n"));
        try (RunningRelay relay = inFrontOf(database)) {
            assertThat(Clients.mariadb(relay, load, "--local-infile=0")).startsWith("ERROR");
            assertThat(Clients.mariadb(relay, load, "--local-infile=1")).isEmpty();
            assertThat(database.queryColumn("select n from loaded")).containsExactly("1", "2");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"auto", "disable"})
    void sysbenchRunsItsReadWriteMix(String preparedStatements) {
        TestDatabase database = MariaDbServer.shared().createDatabase();
        try (RunningRelay relay = inFrontOf(database)) {
            Function<String, String> sysbench = step -> Command.of(
                            Command.require("sysbench"),
                            "oltp_read_write",
                            "--mysql-host=127.0.0.1",
                            "--mysql-port=" + relay.port("mysql"),
                            "--mysql-user=" + RunningRelay.USER,
                            "--mysql-password=" + RunningRelay.PASSWORD,
                            "--mysql-db=" + RunningRelay.ID,
                            "--db-ps-mode=" + preparedStatements,
                            "--table-size=1000",
                            "--threads=6",
                            "--events=60",
                            step)
                    .output();
            assertThat(sysbench.apply("prepare")).contains("sbtest1");
            assertThat(sysbench.apply("run"))
                    .containsPattern("transactions: +60 ")
                    .containsPattern("reconnects: +0 ");
            assertThat(database.queryLong("select count(*) from sbtest1")).isEqualTo(1000);
        }
    }
}
