package sqlrelay.daemons.classify;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.core.sql.SecondBytes;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.testkit.EmbeddedDatabases;
import sqlrelay.testkit.PostgresServer;

class LexingTest {
    /** Characters that end in a backslash or a backtick. */
    private static final String DOUBLE_BYTES = "\225\\~\263\\~\263`~\260\241~\261";

    /** The text travels as a value, so that the driver's own lexer has no say. */
    @ParameterizedTest
    @CsvSource({"true, UTF8", "false, UTF8", "true, SJIS", "false, GBK", "false, BIG5", "false, SHIFT_JIS_2004"})
    void readsAsPostgresDoes(boolean isStandard, String encoding) throws SQLException {
        LexicalRules rules = LexicalRules.postgresql(isStandard);
        try (Connection connection =
                        PostgresServer.shared().database("postgres").connect();
                Statement setUp = connection.createStatement();
                PreparedStatement ask = connection.prepareStatement("select pg_temp.answer(?, ?)")) {
            setUp.execute("set search_path = pg_temp; set escape_string_warning = off; set log_min_messages = fatal");
            setUp.execute(LexerComparison.createTable('"'));
            setUp.execute("""
                    create function pg_temp.answer(bytea, text) returns text language plpgsql as $$
                    declare r record;
                    begin execute convert_from($1, $2) into r; return r::text;
                    exception when others then return null; end $$""");
            setUp.execute("set standard_conforming_strings = " + isStandard);
            ask.setString(2, encoding);
            LexerComparison.assertAgrees(
                    sql -> {
                        ask.setBytes(1, sql.getBytes(ISO_8859_1));
                        try (ResultSet rows = ask.executeQuery()) {
                            return rows.next() ? rows.getString(1) : null;
                        }
                    },
                    rules,
                    encoding.equals("UTF8") ? LexerComparison.UTF_8 : DOUBLE_BYTES,
                    sql -> List.of(SecondBytes.mask(sql, encoding, rules)));
        }
    }

    @Test
    void readsAsSqliteDoes() throws SQLException {
        try (Connection connection = EmbeddedDatabases.sqlite().connect();
                Statement statement = connection.createStatement()) {
            statement.execute(LexerComparison.createTable('"'));
            LexerComparison.assertAgrees(
                    sql -> LexerComparison.firstRow(statement, Utf8View.toText(sql)),
                    LexicalRules.SQLITE,
                    LexerComparison.UTF_8,
                    List::of);
        }
    }
}
