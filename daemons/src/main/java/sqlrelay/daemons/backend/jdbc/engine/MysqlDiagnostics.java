package sqlrelay.daemons.backend.jdbc.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.Column;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.sql.Lexer;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.daemons.backend.jdbc.engine.ClientState.Diagnostic;
import sqlrelay.daemons.database.SqlText;
import sqlrelay.daemons.session.Completion;

/**
 * Makes SHOW WARNINGS, FOUND_ROWS() and ROW_COUNT() speak of the client's own last statement, which may have run on
 * another connection. The answers are kept with the client and written into the statement that asks.
 */
final class MysqlDiagnostics {
    private static final Pattern SHOW = Pattern.compile("show (count \\* \\) )?(warnings|errors)( limit .*)?");
    private static final Pattern LIMIT = Pattern.compile("(?is)\\blimit\\b.*");

    private final Engine engine;
    private final SqlText sql;
    private final ClientState client;
    private final boolean isShow;

    /** Each piece of text that was put in, and what it replaced. */
    private final Map<String, String> replaced = new HashMap<>();

    MysqlDiagnostics(Engine engine, SqlText sql, ClientState client) {
        this.engine = engine;
        this.sql = sql;
        this.client = client;
        isShow = sql.verb().equals("show")
                && SHOW.matcher(String.join(" ", sql.head())).matches();
    }

    /** The statement with the client's own answers in it. */
    SqlText answered() {
        if (isShow) {
            return sql.withText(show());
        }
        boolean asks = sql.mentions("found_rows(", "row_count(", "warning_count", "error_count");
        return asks && !sql.changesSchema() ? sql.withText(substitute()) : sql;
    }

    private String show() {
        boolean errorsOnly = sql.mentions("errors");
        if (sql.mentions("count")) {
            return "select %d as `@@session.%s_count`".formatted(count(errorsOnly), errorsOnly ? "error" : "warning");
        }
        StringBuilder query = new StringBuilder("select '' as Level, 0 as Code, '' as Message from dual where false");
        for (Diagnostic each : diagnostics(errorsOnly)) {
            query.append(" union all select %s, %d, %s"
                    .formatted(literal(each.level()), each.code(), literal(each.message())));
        }
        Matcher limit = LIMIT.matcher(sql.text());
        return query + (sql.mentions("limit") && limit.find() ? " " + limit.group() : "");
    }

    private String substitute() {
        StringBuilder text = new StringBuilder();
        int copied = 0;
        Lexer lexer = new Lexer(sql.text(), engine.rules());
        while (lexer.next() != TokenKind.END) {
            int start = lexer.start();
            Long answer = answerAt(lexer);
            if (answer != null) {
                String value = "cast(%d as signed)".formatted(answer) + "-0".repeat(replaced.size() + 1);
                replaced.put("(" + value + ")", sql.text().substring(start, lexer.end()));
                text.append(sql.text(), copied, start).append('(').append(value).append(')');
                copied = lexer.end();
            }
        }
        return text.append(sql.text(), copied, sql.text().length()).toString();
    }

    /** If a question starts here, moves to its last token and answers it. */
    private @Nullable Long answerAt(Lexer lexer) {
        if (lexer.isAnyWord("found_rows", "row_count")) {
            long answer = lexer.isWord("found_rows") ? client.foundRows : client.rowCount;
            return skip(lexer, '(') && skip(lexer, ')') ? answer : null;
        }
        if (lexer.isSymbol('@') && skip(lexer, '@')) {
            lexer.next();
            if (lexer.isAnyWord("session", "local") && skip(lexer, '.')) {
                lexer.next();
            }
            return lexer.isAnyWord("warning_count", "error_count") ? count(lexer.isWord("error_count")) : null;
        }
        return null;
    }

    private static boolean skip(Lexer lexer, char symbol) {
        lexer.next();
        return lexer.isSymbol(symbol);
    }

    /** A column without an alias is named by its text, which must be the client's. */
    Results relabel(Results results) {
        if (replaced.isEmpty()) {
            return results;
        }
        return new Results() {
            @Override
            public void columns(List<Column> columns) {
                results.columns(
                        columns.stream().map(MysqlDiagnostics.this::relabel).toList());
            }

            @Override
            public void row(byte[][] values) {
                results.row(values);
            }

            @Override
            public void complete(Completion completion) {
                results.complete(completion);
            }

            @Override
            public void notice(RelayError warning) {
                results.notice(warning);
            }

            @Override
            public void checkCancelled() {
                results.checkCancelled();
            }
        };
    }

    private Column relabel(Column column) {
        String name = column.name();
        for (Map.Entry<String, String> each : replaced.entrySet()) {
            name = name.replace(each.getKey(), each.getValue());
        }
        return new Column(
                name,
                column.table(),
                column.type(),
                column.typeName(),
                column.length(),
                column.precision(),
                column.scale(),
                column.flags());
    }

    void onFailure(RelayError failure) {
        client.diagnostics = List.of(new Diagnostic("Error", (int) failure.number(), failure.getMessage()));
        client.rowCount = -1;
    }

    void onSuccess(Completion completion, int warnings, Results results) throws SQLException {
        boolean returnedRows = !sql.changesRows() && completion.rowCount() >= 0;
        client.rowCount = returnedRows ? -1 : Math.max(0, completion.rowCount());
        if (sql.mentions("sql_calc_found_rows")) {
            client.foundRows = engine.queryLong("select found_rows()");
        } else if (returnedRows) {
            client.foundRows = completion.rowCount();
        }
        if (warnings > 0 && !isShow) {
            client.diagnostics = readWarnings(results);
        } else if (!isShow && (sql.mentions("from") || sql.changesRows() || sql.changesSchema())) {
            // As on the server, only a statement that uses a table clears them.
            client.diagnostics = List.of();
        }
    }

    private List<Diagnostic> readWarnings(Results results) throws SQLException {
        List<Diagnostic> found = new ArrayList<>();
        try (Statement statement = engine.jdbc.createStatement();
                ResultSet rows = statement.executeQuery("show warnings")) {
            while (rows.next()) {
                Diagnostic each = new Diagnostic(rows.getString(1), rows.getInt(2), rows.getString(3));
                found.add(each);
                results.notice(new RelayError(ErrorKind.DATABASE, each.message()).withCodes("01000", each.code()));
            }
        }
        return found;
    }

    private List<Diagnostic> diagnostics(boolean errorsOnly) {
        return client.diagnostics.stream()
                .filter(each -> !errorsOnly || each.level().equals("Error"))
                .toList();
    }

    private long count(boolean errorsOnly) {
        return diagnostics(errorsOnly).size();
    }

    private static String literal(String text) {
        return "_utf8mb4 x'" + HexFormat.of().formatHex(text.getBytes(UTF_8)) + "'";
    }
}
