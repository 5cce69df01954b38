package sqlrelay.daemons.classify.mysql;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import sqlrelay.core.sql.Lexer;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.core.sql.SecondBytes;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.daemons.classify.LexerComparison;
import sqlrelay.testkit.MariaDbServer;
import sqlrelay.testkit.TestDatabase;

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class MyLexingTest {
    private static final String DOUBLE_BYTES = "\225\\~\263\\~\225`~\263`~\225~\263~\\\225~\\\263~\260\241";
    private static final String SINGLE_BYTES = "\240~\377~\201~\351~\303\240";
    private static final Pattern VERSION = Pattern.compile("/\\*(M?)!(\\d{5,6})");

    /** The server may end such a name inside a character. Where that matters, the firewall refuses it. */
    private static final Pattern WIDE_VARIABLE = Pattern.compile("@[\\w.$\\x80-\\xff]*[\225\263]");

    private final TestDatabase database = MariaDbServer.shared().createDatabase();
    private final Connection connection = database.connect();
    private final Statement statement = connection.createStatement();
    private final ServerVersion server = ServerVersion.of(String.valueOf(database.queryText("select version()")));

    MyLexingTest() throws SQLException {
        statement.execute(LexerComparison.createTable('`'));
        statement.execute("set @x = 1, @n = 2, @1e = 3, @1e1 = 4, @1.5 = 5, @x.5 = 6");
        statement.execute("set session_track_system_variables = ''"); // The driver insists on UTF-8.
    }

    @AfterAll
    void disconnect() throws SQLException {
        connection.close();
    }

    @ParameterizedTest
    @CsvSource({
        "'', utf8mb4",
        "ANSI_QUOTES, utf8mb4",
        "NO_BACKSLASH_ESCAPES, utf8mb4",
        "'', latin1",
        "'', cp850",
        "'', gbk",
        "'', big5",
        "ANSI_QUOTES, sjis"
    })
    void readsAsMariaDbDoes(String sqlMode, String characterSet) throws SQLException {
        MyTextRules rules = use(sqlMode, characterSet);
        String wide = rules.isUtf8()
                ? LexerComparison.UTF_8
                : List.of("latin1", "cp850").contains(characterSet) ? SINGLE_BYTES : DOUBLE_BYTES;
        LexerComparison.assertAgrees(this::answer, rules.lexical(), wide, sql -> {
            if (WIDE_VARIABLE.matcher(sql).find()) {
                return List.of();
            }
            String plain = PlainText.of(sql, rules, server);
            return skipsAComment(sql)
                    ? List.of(plain)
                    : List.of(plain, SecondBytes.mask(sql, characterSet, rules.lexical()));
        });
    }

    /** Every byte beyond ASCII with {@code -Dsqlrelay.texts}, and otherwise a few that character sets differ over. */
    @Test
    void knowsEachCharacterSetsSpacesControlsAndLeadingBytes() throws SQLException {
        List<String> differences = new ArrayList<>();
        boolean triesAll = System.getProperty("sqlrelay.texts") != null;
        for (String characterSet :
                database.queryColumn("select character_set_name from information_schema.character_sets"
                        + " where character_set_name not in ('ucs2', 'utf16', 'utf16le', 'utf32')")) {
            use("", String.valueOf(characterSet));
            for (char c = 0x80; c <= 0xff; c++) {
                if (!triesAll && c != 0x81 && c != 0xa0 && c != 0xff) {
                    continue;
                }
                for (String form : List.of("select 1%c,2", "select 1 --%c,'\n,2#'", "select '%c\\',2#'")) {
                    String sql = form.formatted(c) + "\n";
                    String masked = SecondBytes.mask(sql, String.valueOf(characterSet), LexicalRules.MYSQL);
                    String answer = answer(sql);
                    if (answer != null && answer.endsWith(", 2]") != endsInNumbers(masked)) {
                        differences.add("%s %02x in %s".formatted(characterSet, (int) c, form));
                    }
                }
            }
        }
        assertThat(differences).isEmpty();
    }

    /** Whether the last token is a number, and no word comes after the first. */
    private static boolean endsInNumbers(String masked) {
        Lexer lexer = new Lexer(masked, LexicalRules.MYSQL);
        lexer.next();
        TokenKind last = TokenKind.END;
        while (lexer.next() != TokenKind.END && lexer.kind() != TokenKind.WORD) {
            last = lexer.kind();
        }
        return lexer.kind() == TokenKind.END && last == TokenKind.NUMBER;
    }

    /** The lexer alone knows no version, and takes every executable comment for code. */
    private boolean skipsAComment(String sql) {
        return VERSION.matcher(sql)
                .results()
                .anyMatch(mark -> !server.runs(
                        Integer.parseInt(mark.group(2)), !mark.group(1).isEmpty()));
    }

    private MyTextRules use(String sqlMode, String characterSet) throws SQLException {
        statement.execute("set sql_mode = '%s', character_set_client = '%s', character_set_connection = '%2$s'"
                .formatted(sqlMode, characterSet));
        return new MyTextRules(sqlMode, characterSet);
    }

    /** The text travels as bytes, so that the driver neither reads nor encodes it. */
    private @Nullable String answer(String rawSql) {
        return LexerComparison.firstRow(
                statement, "execute immediate 0x" + HexFormat.of().formatHex(rawSql.getBytes(ISO_8859_1)));
    }
}
