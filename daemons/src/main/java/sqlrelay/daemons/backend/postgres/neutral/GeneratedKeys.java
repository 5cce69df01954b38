package sqlrelay.daemons.backend.postgres.neutral;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.Column;
import sqlrelay.core.RelayError;
import sqlrelay.core.Value;
import sqlrelay.core.ValueType;
import sqlrelay.core.sql.Lexer;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.core.sql.StatementSplitter;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.daemons.session.Completion;
import sqlrelay.daemons.session.FirstRow;
import sqlrelay.daemons.session.Request;
import sqlrelay.daemons.session.ResultSink;
import sqlrelay.daemons.session.Row;
import sqlrelay.daemons.session.Session;

/** Gets the keys that an INSERT generates, by adding a RETURNING clause for its table's generated key column. */
final class GeneratedKeys {
    private static final String KEY_COLUMN = """
            select pg_catalog.quote_ident(a.attname)
            from pg_catalog.pg_attribute a
            left join pg_catalog.pg_attrdef d on d.adrelid = a.attrelid and d.adnum = a.attnum
            left join pg_catalog.pg_index i on i.indrelid = a.attrelid and i.indisprimary and a.attnum = any (i.indkey)
            where a.attrelid = pg_catalog.to_regclass($1) and a.attnum > 0 and not a.attisdropped
              and (a.attidentity <> '' or (a.atthasdef and i.indrelid is not null)
                   or pg_catalog.pg_get_expr(d.adbin, d.adrelid) like 'nextval(%')
              and pg_catalog.has_column_privilege(a.attrelid, a.attnum, 'select')
            order by i.indrelid is null, a.attnum limit 1""";

    /** How long an unbroken run of inserts into one table goes by one look at the catalog. */
    private static final long REUSE_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** What to send in a request's place, and where its results go. */
    record Run(Request request, ResultSink sink) {}

    /** One INSERT that returns nothing itself, without what follows it; and its table as written. */
    private record Insert(String original, String bare, String table) {}

    private record Key(String table, @Nullable String column, long readNanos) {}

    private final Session session;
    private final Conversation conversation;
    private @Nullable Insert lastInsert;
    private @Nullable Key key;

    GeneratedKeys(Session session, Conversation conversation) {
        this.session = session;
        this.conversation = conversation;
    }

    /** Any other statement might change what the table's name means. */
    void forget() {
        key = null;
    }

    void run(Request request, ResultSink sink) {
        Run run = withoutAsking(request, sink);
        if (run != null) {
            ResultExchange.run(conversation, run.request(), run.sink());
            return;
        }
        Insert insert = requireNonNull(read(request.sql()));
        FirstRow.of(session, Request.of(KEY_COLUMN, List.of(Value.of(ValueType.TEXT, insert.table()))))
                .whenComplete((column, failure) -> {
                    if (failure != null) {
                        sink.onEnd(RelayError.from(failure));
                        return;
                    }
                    key = new Key(insert.table(), column.map(row -> row.text(0)).orElse(null), System.nanoTime());
                    Run asked = returning(key, insert, request, sink);
                    ResultExchange.run(conversation, asked.request(), asked.sink());
                });
    }

    /** How to run the request next, or null if the catalog must be asked first. */
    @Nullable
    Run withoutAsking(Request request, ResultSink sink) {
        Insert insert = request.wantsGeneratedKeys() ? read(request.sql()) : null;
        if (insert == null) {
            forget();
            return new Run(request, sink);
        }
        return key != null && key.table().equals(insert.table()) && System.nanoTime() - key.readNanos() < REUSE_NANOS
                ? returning(key, insert, request, sink)
                : null;
    }

    private static Run returning(Key key, Insert insert, Request request, ResultSink sink) {
        return key.column() == null
                ? new Run(request, sink)
                : new Run(
                        new Request(insert.bare() + " RETURNING " + key.column(), request.parameters(), false),
                        new KeySink(sink));
    }

    private @Nullable Insert read(String sql) {
        if (lastInsert == null || !lastInsert.original().equals(sql)) {
            List<StatementSplitter.Statement> statements = StatementSplitter.split(sql, LexicalRules.POSTGRESQL);
            String table = statements.size() == 1 ? insertedTable(sql) : null;
            lastInsert = table == null
                    ? null
                    : new Insert(sql, sql.substring(0, statements.get(0).end()), table);
        }
        return lastInsert;
    }

    /** The table as written, or null unless this is an INSERT that returns nothing itself. */
    private static @Nullable String insertedTable(String sql) {
        Lexer lexer = new Lexer(sql, LexicalRules.POSTGRESQL);
        lexer.next();
        boolean isInsert = lexer.isWord("insert");
        lexer.next();
        if (!isInsert || !lexer.isWord("into")) {
            return null;
        }
        List<String> name = new ArrayList<>();
        do {
            TokenKind part = lexer.next();
            if (part != TokenKind.WORD && part != TokenKind.QUOTED_IDENTIFIER) {
                return null;
            }
            name.add(lexer.text());
            lexer.next();
        } while (lexer.isSymbol('.'));
        while (lexer.kind() != TokenKind.END && !lexer.isWord("returning")) {
            lexer.next();
        }
        return lexer.kind() == TokenKind.END ? String.join(".", name) : null;
    }

    private static final class KeySink implements ResultSink {
        private final ResultSink sink;
        private final List<Value> keys = new ArrayList<>();
        private ValueType type = ValueType.UNKNOWN;

        KeySink(ResultSink sink) {
            this.sink = sink;
        }

        @Override
        public void onColumns(List<Column> columns) {
            type = columns.get(0).type();
        }

        @Override
        public boolean onRow(Row row) {
            keys.add(new Value(type, row.bytes(0)));
            return true;
        }

        @Override
        public void onComplete(Completion completion) {
            sink.onComplete(new Completion(completion.command(), completion.rowCount(), List.of(), keys));
        }

        @Override
        public void onNotice(String severity, RelayError notice) {
            sink.onNotice(severity, notice);
        }

        @Override
        public void onEnd(@Nullable RelayError failure) {
            sink.onEnd(failure);
        }
    }
}
