package sqlrelay.daemons.classify;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.sql.LexicalRules;

/** Compares the lexer with a server's own, on {@link AwkwardTexts} and their {@link Respelling}. */
public final class LexerComparison {
    /** The view of é, à, a no-break space and a byte order mark. */
    public static final String UTF_8 = "\303\251~\303\240~\302\240~\357\273\277";

    private static final int TEXTS = Integer.getInteger("sqlrelay.texts", 400);
    private static final long SEED = Long.getLong("sqlrelay.seed", 1);
    private static final int SHOWN = 12;

    /** A server's answer to a raw text, or null if it refuses it. */
    public interface Server {
        @Nullable
        String answer(String rawSql) throws SQLException;
    }

    private LexerComparison() {}

    public static String createTable(char quote) {
        return AwkwardTexts.COLUMNS.stream()
                .map(name -> (100 + AwkwardTexts.COLUMNS.indexOf(name)) + " as " + quote + name + quote)
                .collect(Collectors.joining(", ", "create table t as select ", ""));
    }

    /**
     * Fails if a text that the server accepts is answered otherwise than its respelling.
     *
     * @param wide pieces beyond ASCII, with tildes between them
     * @param views the forms in which a raw text is given to the lexer
     */
    public static void assertAgrees(
            Server server, LexicalRules rules, String wide, Function<String, List<String>> views) throws SQLException {
        Random random = new Random(SEED * 31 + wide.hashCode());
        AwkwardTexts texts = new AwkwardTexts(random, rules.family(), AwkwardTexts.pieces(wide));
        List<String> differences = new ArrayList<>();
        int accepted = 0;
        for (int count = 0; count < TEXTS; count++) {
            String sql = texts.next();
            String expected = server.answer(sql);
            if (expected == null) {
                continue;
            }
            accepted++;
            for (String respelled : views.apply(sql).stream()
                    .map(view -> Respelling.of(view, rules))
                    .distinct()
                    .toList()) {
                String found = server.answer(respelled);
                if (!expected.equals(found)) {
                    differences.add(printable(sql + " gives " + expected + ", but" + respelled + " gives " + found));
                }
            }
        }
        differences.sort(Comparator.comparing(String::length));
        assertThat(differences.size())
                .withFailMessage(
                        "%d of %d differ:%n%s",
                        differences.size(),
                        accepted,
                        String.join("\n", differences.subList(0, Math.min(SHOWN, differences.size()))))
                .isZero();
        assertThat(accepted).as("texts that the server accepted").isGreaterThan(TEXTS / 20);
    }

    /** The values of the query's first row, or null if it fails. */
    public static @Nullable String firstRow(Statement statement, String sql) {
        try (ResultSet rows = statement.executeQuery(sql)) {
            List<@Nullable String> values = new ArrayList<>();
            for (int column = rows.next() ? rows.getMetaData().getColumnCount() : 0; column > 0; column--) {
                values.add(0, rows.getString(column));
            }
            return values.toString();
        } catch (SQLException refused) {
            return null;
        }
    }

    private static String printable(String text) {
        return text.chars()
                .mapToObj(c -> c < ' ' || c > '~' ? "<%02x>".formatted(c) : Character.toString(c))
                .collect(Collectors.joining());
    }
}
