package sqlrelay.daemons.backend.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.Random;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import sqlrelay.daemons.frontend.postgres.Wire;
import sqlrelay.daemons.pgwire.PgWriter;

/** Pipelines, portals, COPY and large messages. */
class WireHazardsTest {
    private static Stage stage;

    @BeforeAll
    static void start() throws IOException {
        stage = new Stage(1, "create table keyed (id int primary key)", "create table copied (id int)");
    }

    @AfterAll
    static void stop() {
        stage.close();
    }

    private static Wire copyData(Wire client, String data) {
        return client.message('d', body -> PgWriter.bytes(body, data));
    }

    @Test
    void anErrorUndoesAndSkipsUpToTheNextSync() throws Exception {
        stage.play(run -> {
            Wire a = run.client();
            String insert = "insert into keyed values ($1)";
            a.run(insert, "1")
                    .run(insert, "1")
                    .run(insert, "3")
                    .sync()
                    .run(insert, "4")
                    .sync();
            assertThat(run.until(a, "Z")).endsWith("E 23505; Z I");
            assertThat(run.ready(a)).endsWith("C INSERT 0 1; Z I");
            assertThat(run.query(a, "select id from keyed")).contains("T; D 4; C");
        });
    }

    @Test
    void aPortalResumesAfterAFlush() throws Exception {
        stage.play(run -> {
            Wire a = run.client();
            a.parse("", "select generate_series(1, 3)")
                    .bind("", "")
                    .execute("", 2)
                    .flush();
            assertThat(run.until(a, "s")).endsWith("D 1; D 2; s");
            run.query(run.client(), "select 1");
            assertThat(run.ready(a.execute("", 0).sync())).startsWith("D 3; C");
        });
    }

    @Test
    void aQueryMayFollowAnExecuteWithNoSync() throws Exception {
        stage.play(run -> {
            Wire a = run.client();
            assertThat(run.ready(a.run("select 1").query("select 2"))).contains("D 1", "D 2");
            assertThat(run.ready(a.run("select 1/0").query("select 2").sync())).doesNotContain("D 2");
            run.expectNoPins();
        });
    }

    @Test
    void aSyncDuringCopyIsIgnored() throws Exception {
        stage.play(run -> {
            Wire a = run.client();
            copyData(a.run("copy copied from stdin").sync(), "1\n2\n")
                    .message('c', body -> {})
                    .sync();
            assertThat(run.ready(a)).isEqualTo("1; 2; G; C COPY 2; Z I");
            run.expectNoPins();
            assertThat(run.query(a, "copy copied to stdout")).isEqualTo("H; d; d; c; C COPY 2; Z I");
            copyData(a.query("copy copied from stdin; copy copied from stdin; delete from copied"), "3\n")
                    .message('c', body -> {});
            assertThat(run.ready(copyData(a, "4\n").message('c', body -> {}))).endsWith("C DELETE 4; Z I");
        });
    }

    @Test
    void aFailedCopyStoresNothingAndCostsNoConnection() throws Exception {
        stage.play(run -> {
            Wire a = run.client();
            run.until(a.query("copy keyed from stdin"), "G");
            copyData(a, "101\n").message('f', body -> PgWriter.string(body, "changed my mind"));
            assertThat(run.ready(a)).isEqualTo("E 57014; Z I");

            run.until(a.query("copy keyed from stdin"), "G");
            copyData(a, "102\nbad\n");
            for (int chunk = 0; chunk < 40; chunk++) {
                copyData(a, "103\n".repeat(25_000));
            }
            assertThat(run.ready(a.message('c', body -> {}))).isEqualTo("E 22P02; Z I");

            Wire vanishing = run.client();
            run.until(vanishing.query("copy keyed from stdin"), "G");
            copyData(vanishing, "104\n").send().close();
            run.expectNoPins();
            assertThat(run.query(a, "select count(*) from keyed where id > 100"))
                    .contains("D 0");
        });
    }

    @Test
    void manyMegabytesPassByteForByte() throws Exception {
        StringBuilder letters = new StringBuilder();
        new Random(1).ints(12_000_000, 'a', 'z').forEach(letter -> letters.append((char) letter));
        String large = letters.toString();
        stage.play(run -> {
            Wire a = run.client();
            assertThat(a.query("select '" + large + "'").untilReady().get(1).equals("D " + large))
                    .isTrue();
            assertThat(a.run("select $1::text", large)
                            .sync()
                            .untilReady()
                            .get(2)
                            .equals("D " + large))
                    .isTrue();
            run.ready(a.parse("s", "select md5($1)").sync());
            run.ready(a.bind("", "s", large).execute("", 0).sync());
        });
    }

    @Test
    void requestsSplitAtAnyByteGiveTheSameAnswers() throws Exception {
        stage.play(run -> {
            Wire a = run.client();
            for (int size : new int[] {1, 2, 3, 7}) {
                a.run("select $1::int", "5").sync().query("select 6").sendInPiecesOf(size);
                assertThat(run.until(a, "Z")).contains("D 5");
                assertThat(run.ready(a)).contains("D 6");
            }
        });
    }

    @Test
    void garbageClosesThatClientAlone() throws Exception {
        Random random = new Random(2);
        stage.play(run -> {
            Wire bystander = run.client();
            run.query(bystander, "set lock_timeout = '5s'");
            for (int round = 0; round < 40; round++) {
                byte[] body = new byte[random.nextInt(12)];
                random.nextBytes(body);
                char type = "QPBDECFdfSHz".charAt(round % 12);
                int length = round % 5 == 0 ? random.nextInt() : body.length + 4;
                Wire bad = run.client();
                (round % 2 == 0 ? bad : bad.query("begin"))
                        .raw(out -> out.writeByte(type).writeInt(length).writeBytes(body));
                bad.stopSending();
                assertThat(bad.until("EOF")).endsWith("EOF");
            }
            assertThat(run.query(bystander, "show lock_timeout")).contains("D 5s");
        });
    }
}
