package sqlrelay.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import java.io.IOException;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import sqlrelay.core.Column;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.ValueType;
import sqlrelay.testkit.Transcript;

/** The client sends the very bytes that the original's client sent, and understands the recorded replies. */
class TranscriptTest {
    private static final String SELECT = "select id,name from t order by id limit 2";

    private final List<Future<String>> sent = new ArrayList<>();
    private final List<String> expected = new ArrayList<>();
    private ScriptedServer server;

    @BeforeEach
    void startServer() throws IOException {
        server = new ScriptedServer();
    }

    @AfterEach
    void checkWhatWasSent() throws Exception {
        try {
            for (int index = 0; index < sent.size(); index++) {
                assertThat(sent.get(index).get(10, TimeUnit.SECONDS)).isEqualTo(expected.get(index));
            }
        } finally {
            server.close();
        }
    }

    @Test
    void selects() {
        RelayResult result = replay("01-connect-select").cursor().sendFinalQuery(SELECT);

        assertThat(result.columns().get(1))
                .isEqualTo(new Column(
                        "name", "16393", ValueType.VARCHAR, "VARCHAR", 10, 0, 0, Set.of(Column.Flag.NULLABLE)));
        assertThat(result.totalRows()).isEqualTo(2);
        BufferedResult rows = result.buffered();
        assertThat(rows.getField(0, "NAME")).isEqualTo("ann");
        assertThat(rows.getField(1, 1)).isEmpty();
        assertThat(rows.getRow(1).isNull(1)).isTrue();
        assertThat(rows.getRow(2)).isNull();
        assertThat(rows.getLongest(1)).isEqualTo(3);
    }

    @Test
    void bindsEachTypeAndExecutesAgain() {
        RelayCursor cursor = replay("02-input-binds-reexecute").cursor().columnInfo(false);
        cursor.prepareQuery("select $1::text,$2::int8,$3::float8,$4::timestamp,$5::bytea,$6::text,$7::text")
                .binds()
                .inputBind("1", "hi")
                .inputBind("$2", -2)
                .inputBind("3", 1.5, 2, 1)
                .inputBind("4", OffsetDateTime.of(2001, 2, 3, 4, 5, 6, 7000, ZoneOffset.UTC))
                .inputBindBlob("5", new byte[] {0, -1})
                .inputBindClob("6", "cl")
                .inputBind("7", (String) null);
        Row row = cursor.executeQuery().buffered().getRow(0);
        assertThat(row.getLong(1)).isEqualTo(-2);
        assertThat(row.getDate(3)).isEqualTo(LocalDateTime.of(2001, 2, 3, 4, 5, 6));
        assertThat(row.getBytes(4)).containsExactly(0, -1);

        cursor.prepareQuery("select $1::int+1").binds().inputBind("1", 1);
        assertThat(column(cursor.executeQuery())).containsExactly("2");
        cursor.binds().inputBind("1", 41);
        assertThat(column(cursor.executeFinalQuery())).containsExactly("42");
    }

    @Test
    void goesOnAfterAnError() {
        RelayCursor cursor = replay("03-query-error").cursor().columnInfo(false);
        assertThatThrownBy(() -> cursor.sendQuery("select 1/0")).hasMessage("ERROR:  division by zero");
        assertThat(column(cursor.sendFinalQuery("select 1"))).containsExactly("1");
    }

    @Test
    void reportsARefusedLogin() {
        RelayConnection connection = replay("04-auth-refused", "END_SESSION");
        connection.settings().login("app", "no");
        RelayError error =
                catchThrowableOfType(RelayError.class, () -> connection.cursor().sendQuery(SELECT));
        assertThat(error.kind()).isEqualTo(ErrorKind.LOGIN_REFUSED);
        assertThat(error.number()).isEqualTo(900012);
    }

    @Test
    void fetchesInBlocksSkipsAndAborts() {
        RelayConnection connection = replay("05-buffered-fetch");
        RelayCursor cursor = connection.cursor().columnInfo(false).setResultSetBufferSize(2);
        BufferedResult rows = cursor.sendQuery("select generate_series(0,7)").buffered();
        assertThat(rows.getField(2, 0)).isEqualTo("2");
        assertThat(rows.getField(7, 0)).isEqualTo("7");
        assertThat(rows.firstRowIndex()).isEqualTo(6);
        assertThat(rows.endOfResultSet()).isFalse();
        assertThat(rows.getField(8, 0)).isNull();
        assertThat(rows.rowCount()).isEqualTo(8);
        assertThatThrownBy(() -> rows.getField(0, 0)).hasMessageContaining("before the buffer");

        assertThat(cursor.lazyFetch(true)
                        .sendQuery("select generate_series(0,7)")
                        .next())
                .isTrue();
        cursor.close();
        connection.endSession();
    }

    @Test
    void suspendsAndResumes() {
        RelayConnection connection = replay("06-suspend-resume");
        RelayCursor cursor = connection.cursor().columnInfo(false).setResultSetBufferSize(2);
        int id = cursor.sendQuery("select generate_series(0,4)").suspendResultSet();
        assertThat(connection.suspendSession()).isEqualTo(new RelayConnection.SuspendedSession(45837, ""));

        connection.resumeSession(new RelayConnection.SuspendedSession(server.port(), ""));
        RelayResult rest = cursor.resumeResultSet(id);
        assertThat(rest.position()).isEqualTo(2);
        assertThat(column(rest)).containsExactly("2", "3", "4");
        connection.endSession();
    }

    @Test
    void runsTransactions() {
        RelayConnection connection = replay("07-transactions");
        RelayCursor cursor = connection.cursor();
        connection.begin();
        assertThat(cursor.sendQuery("insert into t(name) values('c')").affectedRows())
                .isEqualTo(1);
        assertThat(connection.transactionState()).isEqualTo(TransactionState.OPEN);
        assertThat(connection.getLastInsertId()).isEqualTo(3);
        connection.commit();
        connection.autoCommitOff();
        assertThat(cursor.sendQuery("delete from t").affectedRows()).isEqualTo(3);
        connection.rollback();
        connection.autoCommitOn();
        connection.endSession();
    }

    @Test
    void asksAboutTheDatabase() {
        RelayConnection connection = replay("08-info-and-table-list");
        connection.ping();
        assertThat(List.of(
                        connection.identify(),
                        connection.dbVersion(),
                        connection.serverVersion(),
                        connection.bindFormat(),
                        connection.nextvalFormat(),
                        connection.dbHostName(),
                        connection.dbIpAddress(),
                        connection.getCurrentDatabase()))
                .containsExactly(
                        "postgresql", "15.20", "2.3.0", "$1", "nextval('%s')", "localhost", "127.0.0.1", "testdb");
        assertThat(column(connection.cursor().lists().getTableList("t"))).containsExactly("t");
        connection.endSession();
    }

    @Test
    void speaksVersion2() {
        RelayConnection connection = replay("09-version2-select");
        connection.settings().dialect(Dialect.V2);
        RelayResult result =
                connection.cursor().upperCaseColumnNames().getNullsAsNulls().sendFinalQuery(SELECT);
        assertThat(result.getColumnNames()).containsExactly("ID", "NAME");
        assertThat(result.columns().get(0).typeName()).isEqualTo("23");
        assertThat(result.buffered().getField(1, 1)).isNull();
    }

    @Test
    void readsOutputsLongValuesAndFurtherResults() {
        // A cursor that has ended is kept for the next query instead of being aborted.
        RelayConnection connection = replay("10-output-binds-long-values", "ABORT");
        RelayCursor cursor = connection.cursor().prepareQuery("call p");
        cursor.binds()
                .defineOutputBindString("s", 10)
                .defineOutputBindInteger("i")
                .defineOutputBindDouble("d")
                .defineOutputBindDate("t")
                .defineOutputBindClob("l")
                .defineOutputBindCursor("c")
                .defineOutputBindString("n", 4)
                .defineInputOutputBind("a", "ab", 4)
                .defineInputOutputBind("b", 5)
                .defineInputOutputBind("e", 2.5, 2, 1)
                .defineInputOutputBind("f", LocalDateTime.of(2001, 2, 3, 5, 4, 6, 7000))
                .defineInputOutputBind("g", null, 4);
        cursor.executeQuery();
        OutputBinds outputs = cursor.outputs();
        assertThat(Stream.of("s", "i", "d", "l", "n", "a", "b", "e", "g").map(outputs::getOutputBindString))
                .containsExactly("out", "-7", "1.5", "abc", null, "wxyz", "6", "3.5", null);
        assertThat(outputs.getOutputBindDate("t"))
                .isEqualTo(OffsetDateTime.of(2001, 2, 3, 4, 5, 6, 7000, ZoneOffset.UTC));
        try (RelayResult rows = cursor.fetchFromBindCursor("c")) {
            assertThat(column(rows)).containsExactly("9");
        }

        RelayResult lobs = cursor.sendQuery("lob");
        assertThat(column(lobs)).containsExactly("hello", "", null);
        assertThat(column(lobs.nextResultSet())).containsExactly("2");

        RelayResult failing = cursor.sendQuery("fetcherr");
        assertThat(failing.next()).isTrue();
        assertThatThrownBy(failing::next).hasMessage("boom");
        connection.endSession();
    }

    static List<String> column(RelayResult result) {
        List<String> values = new ArrayList<>();
        while (result.next()) {
            values.add(result.row().getString(0));
        }
        return values;
    }

    static String hexOf(List<Transcript.Line> lines, boolean fromClient, String... notSent) {
        return lines.stream()
                .filter(line ->
                        line.fromClient() == fromClient && Stream.of(notSent).noneMatch(line.note()::startsWith))
                .map(Transcript.Line::hex)
                .collect(Collectors.joining());
    }

    private RelayConnection replay(String name, String... notSent) {
        for (List<Transcript.Line> lines : Transcript.named(name).connections()) {
            sent.add(server.answer(HexFormat.of().parseHex(hexOf(lines, false))));
            expected.add(hexOf(lines, true, notSent));
        }
        return server.client(Dialect.V3, "pw");
    }
}
