package sqlrelay.daemons.backend.jdbc.engine;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import sqlrelay.config.ConnectString;
import sqlrelay.core.Value;
import sqlrelay.core.ValueType;
import sqlrelay.core.sql.Lexer;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.daemons.database.Database;
import sqlrelay.daemons.database.SqlText;
import sqlrelay.daemons.session.Completion;
import sqlrelay.daemons.session.Request;

/** H2, embedded or remote. */
final class H2Engine extends TextTransactionEngine {
    /** Looked for in the raw text, so that no kind of quoting hides one. */
    private static final Pattern FILE_FUNCTION =
            Pattern.compile("(?iu)\\b(file_read|file_write|csvread|csvwrite|link_schema)\\b|\\bu&\"");

    private static final Pattern FILE_SETTING =
            Pattern.compile("trace_.*|java_object_serializer|database_event_listener");
    private static final Pattern PLAIN_VERB = Pattern.compile("[a-z]+|[{?]");
    private static final Pattern POSTGRES_STRING = Pattern.compile("[eE]|\\$[^$]");
    private static final Set<String> FILE_VERBS =
            Set.of("script", "runscript", "backup", "shutdown", "execute", "exec", "prepare");
    private static final Set<String> CODE_AND_LINKS =
            Set.of("CREATE ALIAS", "CREATE TRIGGER", "CREATE AGGREGATE", "CREATE LINKED");

    private @Nullable SqlText lastPassed;

    H2Engine(Connection jdbc, ConnectString keys) throws SQLException {
        super(jdbc, Database.H2, keys);
        send("set lazy_query_execution true");
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // A client's repeated statement is the same object.
    public void check(SqlText sql) {
        if (sql != lastPassed) {
            requireFileAccessIfUsed(sql);
            lastPassed = SqlText.isWorthKeeping(sql.text()) ? sql : null;
        }
    }

    private void requireFileAccessIfUsed(SqlText sql) {
        Matcher function = FILE_FUNCTION.matcher(sql.text());
        // The pattern is slow, and each of its matches holds one of these.
        String upper = sql.text().toUpperCase(Locale.ROOT);
        boolean mayMatch =
                upper.contains("LE_") || upper.contains("CSV") || upper.contains("_SCHEMA") || upper.contains("U&");
        if (mayMatch && function.find()) {
            FileAccess.require(keys, function.group().toUpperCase(Locale.ROOT));
        }
        if (FILE_VERBS.contains(sql.command().toLowerCase(Locale.ROOT))
                || CODE_AND_LINKS.contains(sql.command())
                || (sql.verb().equals("set")
                        && FILE_SETTING.matcher(sql.word(1)).matches())
                || (sql.verb().equals("drop") && sql.mentions("files"))) {
            FileAccess.require(keys, sql.command());
        }
        // H2 runs every statement in a text, and reads these forms differently from the relay's lexer.
        boolean mayHideStatement =
                sql.text().indexOf(';') >= 0 && (sql.mentions(";", "`", "[", "{") || hasPostgresString(sql.text()));
        boolean mayHideVerb =
                !PLAIN_VERB.matcher(sql.verb()).matches() || (sql.verb().equals("{") && !sql.mentions("call"));
        if (mayHideStatement
                || sql.mentions("//")
                || (mayHideVerb && !sql.verb().isEmpty())) {
            FileAccess.require(keys, "SQL whose comments or quotes the relay cannot follow");
        }
    }

    private boolean hasPostgresString(String text) {
        for (Lexer lexer = new Lexer(text, rules()); lexer.next() != TokenKind.END; ) {
            if (lexer.kind() == TokenKind.STRING
                    && POSTGRES_STRING.matcher(lexer.text()).lookingAt()) {
                return true;
            }
        }
        return false;
    }

    @Override
    Request lift(LiteralInsert insert, boolean wantsKeys) {
        return Request.of(insert.text(value -> "?"), insert.values(), wantsKeys);
    }

    /** H2 tells an insert's key only if asked at the time. */
    @Override
    boolean needsLastKey() {
        return true;
    }

    @Override
    Completion execute(SqlText sql, Request request, ClientState client, Results results) throws SQLException {
        Completion done = super.execute(sql, request, client, results);
        List<Value> generated = done.generatedKeys();
        if (!generated.isEmpty()) {
            client.lastInsertId = Long.parseLong(
                    String.valueOf(generated.get(generated.size() - 1).text()));
        }
        return request.wantsGeneratedKeys()
                ? done
                : new Completion(done.command(), done.rowCount(), done.outputs(), List.of());
    }

    @Override
    boolean isKey(ResultSetMetaData meta, int position) throws SQLException {
        return meta.isAutoIncrement(position);
    }

    @Override
    public String lastInsertId(ClientState client) {
        return Long.toString(client.lastInsertId);
    }

    @Override
    public boolean inTransaction() throws SQLException {
        return !jdbc.getAutoCommit();
    }

    @Override
    String withoutDriverText(String message) {
        return message.replaceFirst("(?s); SQL statement:\n.*| \\[\\d+-\\d+]$", "");
    }

    /** H2 would take text for one JSON string, but parses bytes. */
    @Override
    void bind(PreparedStatement statement, int position, Value value) throws SQLException {
        super.bind(
                statement,
                position,
                value.type() == ValueType.JSON ? new Value(ValueType.BINARY, value.bytes()) : value);
    }
}
