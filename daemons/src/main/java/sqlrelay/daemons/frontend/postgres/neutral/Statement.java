package sqlrelay.daemons.frontend.postgres.neutral;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.Column;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.Value;
import sqlrelay.core.ValueType;
import sqlrelay.core.sql.BoundSql;
import sqlrelay.core.sql.Lexer;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.core.sql.Unquote;
import sqlrelay.daemons.database.Database;
import sqlrelay.daemons.pgwire.PgType;
import sqlrelay.daemons.session.Request;

/** One statement as the client wrote it, and what the client has been told of it. */
final class Statement {
    private static final int MAX_PARAMETERS = 65_535;
    private static final Set<String> QUERIES = Set.of("select", "values", "table", "with");
    private static final Set<String> HARMLESS =
            Set.of("show", "explain", "describe", "savepoint", "release", "rollback", "set");

    /** These fail, or silently do nothing, inside a transaction, or they open one themselves. */
    private static final Set<String> ALONE =
            Set.of("pragma", "vacuum", "attach", "detach", "set", "use", "begin", "start", "xa");

    private final String sql;
    private final String verb;
    private final boolean namesWrite;
    private final int[] parameterTypes;
    private final BoundSql bound;
    private final @Nullable Command command;
    private @Nullable List<Column> toldColumns;
    private boolean typesAreSettled;

    /** {@code declared} has the type ids that the client gave, with 0 for one that it left open. */
    Statement(String sql, List<Integer> declared, Database database, @Nullable Command command) {
        this.sql = sql;
        this.command = command;
        String first = "";
        boolean writes = false;
        int count = declared.size();
        Lexer lexer = new Lexer(sql, database.rules());
        for (boolean afterFor = false; lexer.next() != TokenKind.END; afterFor = lexer.isWord("for")) {
            first = first.isEmpty() && lexer.kind() == TokenKind.WORD ? Unquote.lowerCase(lexer.text()) : first;
            writes |= !afterFor && lexer.isAnyWord("into", "update", "delete");
            count = Math.max(count, parameterNumber(lexer));
        }
        this.verb = first;
        this.namesWrite = writes;
        this.parameterTypes = new int[count];
        for (int index = 0; index < declared.size(); index++) {
            parameterTypes[index] = declared.get(index) == PgType.UNKNOWN.oid() ? 0 : declared.get(index);
        }
        List<String> names =
                IntStream.rangeClosed(1, count).mapToObj(Integer::toString).toList();
        this.bound = BoundSql.of(sql, names, database.rules(), database.placeholders(), "$");
    }

    /** The n of a {@code $n}, or 0 for any other token. */
    static int parameterNumber(Lexer lexer) {
        String sql = lexer.sql();
        if (sql.charAt(lexer.start()) != '$' || !lexer.text().matches("\\$\\d+")) {
            return 0;
        }
        int number = lexer.end() - lexer.start() > 7 ? 0 : Integer.parseInt(sql, lexer.start() + 1, lexer.end(), 10);
        if (number < 1 || number > MAX_PARAMETERS) {
            throw Errors.of("42P02", "parameters are numbered from $1 to $" + MAX_PARAMETERS);
        }
        return number;
    }

    String sql() {
        return sql;
    }

    BoundSql bound() {
        return bound;
    }

    /** What the relay does in the database's place, if anything. */
    @Nullable
    Command command() {
        return command;
    }

    /** The first word, in lower case. */
    String verb() {
        return verb;
    }

    boolean isQuery() {
        return QUERIES.contains(verb) && !namesWrite;
    }

    boolean onlyReads() {
        return isQuery() || (HARMLESS.contains(verb) && !namesWrite);
    }

    boolean standsAlone() {
        return ALONE.contains(verb);
    }

    boolean mayEndFailure() {
        return command == null ? verb.equals("rollback") : command.mayEndFailure();
    }

    int parameterCount() {
        return parameterTypes.length;
    }

    /** The type id, or 0 if it is not known. */
    int parameterType(int index) {
        return parameterTypes[index];
    }

    boolean typesAreSettled() {
        return typesAreSettled;
    }

    /** Gives the parameters that were left open the types that have been found for them. */
    void settleTypes(List<ValueType> found) {
        for (int index = 0; index < parameterTypes.length; index++) {
            if (parameterTypes[index] == 0 && found.get(index) != ValueType.UNKNOWN) {
                parameterTypes[index] = RowWriter.wireType(found.get(index)).oid();
            }
        }
        typesAreSettled = true;
    }

    /** The columns that the client will read later results by, if it does not ask again. */
    @Nullable
    List<Column> toldColumns() {
        return toldColumns;
    }

    void tell(List<Column> columns) {
        toldColumns = columns;
    }

    Request request(List<Value> values) {
        return Request.of(bound.sql(), inDatabaseOrder(values));
    }

    /** One element for each of the database's placeholders, from one for each {@code $n}. */
    <T> List<T> inDatabaseOrder(List<T> byNumber) {
        List<T> ordered = new ArrayList<>(bound.parameterCount());
        for (int index = 0; index < bound.parameterCount(); index++) {
            ordered.add(byNumber.get(bound.bindOf(index)));
        }
        return ordered;
    }

    /** The database's error in terms of the client's text. */
    RelayError explain(RelayError error) {
        if (error.kind() == ErrorKind.DATABASE && error.hint().isEmpty() && sql.contains("pg_catalog.")) {
            return new RelayError(
                            error.kind(),
                            error.getMessage(),
                            error.detail(),
                            "This database is not PostgreSQL and has no pg_catalog; sqlrsh can list its tables.")
                    .withCodes(error.sqlState(), error.number());
        }
        return bound.locate(error);
    }
}
