package sqlrelay.daemons.backend.postgres.neutral;

import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.ValueType;
import sqlrelay.core.sql.Lexer;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.daemons.net.Transport;
import sqlrelay.daemons.pgwire.PgProtocol;
import sqlrelay.daemons.pgwire.PgType;
import sqlrelay.daemons.pgwire.PgWriter;
import sqlrelay.daemons.session.Request;
import sqlrelay.daemons.session.Request.Direction;
import sqlrelay.daemons.session.Request.Parameter;

/** Builds the messages of a request. Those of {@link #run} have the two forms that a link can batch. */
final class Requests {
    private static final int MAX_PARAMETERS = 65_535;
    private static final int INFERRED = 0;
    private static final Pattern PLACEHOLDER = Pattern.compile("\\$\\d");

    private Requests() {}

    /** Refuses what the protocol can't carry. */
    static void check(String sql, int parameterCount) {
        if (sql.indexOf('\0') >= 0) {
            throw new RelayError(
                    ErrorKind.INVALID_INPUT,
                    "the SQL text contains a zero byte, which PostgreSQL can't take",
                    "",
                    "Pass binary data as a bind value.");
        }
        if (parameterCount > MAX_PARAMETERS) {
            throw new RelayError(
                    ErrorKind.LIMIT_EXCEEDED,
                    "PostgreSQL takes at most " + MAX_PARAMETERS + " bind values in a statement");
        }
    }

    static ByteBuf query(String sql) {
        ByteBuf out = Transport.ALLOCATOR.ioBuffer(sql.length() + 16);
        PgWriter.text(out, PgProtocol.QUERY, Utf8View.of(sql));
        return out;
    }

    /** Whether {@link #runAll} gives a statement the answer that {@link #run} would. */
    static boolean canJoinOthers(Request request) {
        int count = request.parameters().size();
        // A placeholder without a value fails in other words in a Query.
        return request.sql().indexOf('\0') < 0
                && count <= MAX_PARAMETERS
                && (count > 0 || !hasPlaceholder(request.sql()));
    }

    static ByteBuf run(Request request) {
        return request.parameters().isEmpty() ? query(request.sql()) : runAll(List.of(request));
    }

    /** Single statements, before one Sync. */
    static ByteBuf runAll(List<Request> requests) {
        ByteBuf out = Transport.ALLOCATOR.ioBuffer(requests.get(0).sql().length() + 128 * requests.size());
        String parsedSql = null;
        List<Integer> parsedTypes = List.of();
        for (Request request : requests) {
            List<Integer> types = new ArrayList<>(request.parameters().size());
            for (Parameter parameter : request.parameters()) {
                types.add(isInput(parameter) ? declared(parameter.value().type()) : outputType(request.sql()));
            }
            if (!request.sql().equals(parsedSql) || !types.equals(parsedTypes)) {
                PgWriter.parse(out, "", Utf8View.of(request.sql()), types);
                parsedSql = request.sql();
                parsedTypes = types;
            }
            bind(out, request.parameters(), types.contains(PgType.BYTEA.oid()));
            PgWriter.describe(out, PgProtocol.PORTAL, "");
            PgWriter.execute(out, "");
        }
        PgWriter.empty(out, PgProtocol.SYNC);
        return out;
    }

    static ByteBuf describe(String sql, List<ValueType> parameterTypes) {
        ByteBuf out = Transport.ALLOCATOR.ioBuffer();
        PgWriter.parse(
                out,
                "",
                Utf8View.of(sql),
                parameterTypes.stream().map(Requests::declared).toList());
        PgWriter.describe(out, PgProtocol.STATEMENT, "");
        PgWriter.empty(out, PgProtocol.SYNC);
        return out;
    }

    /** Ends a COPY FROM STDIN with an error. */
    static ByteBuf copyFail(String why) {
        ByteBuf out = Transport.ALLOCATOR.ioBuffer();
        PgWriter.text(out, PgProtocol.COPY_FAIL, why);
        return out;
    }

    static String quoted(String identifier) {
        return '"' + identifier.replace("\"", "\"\"") + '"';
    }

    private static void bind(ByteBuf out, List<Parameter> parameters, boolean hasBinary) {
        int begun = PgWriter.begin(out, PgProtocol.BIND);
        PgWriter.string(out, "");
        PgWriter.string(out, "");
        out.writeShort(hasBinary ? parameters.size() : 0);
        if (hasBinary) {
            parameters.forEach(parameter -> out.writeShort(parameter.value().type() == ValueType.BINARY ? 1 : 0));
        }
        out.writeShort(parameters.size());
        for (Parameter parameter : parameters) {
            byte[] bytes = isInput(parameter) ? parameter.value().bytes() : null;
            if (bytes == null) {
                out.writeInt(-1);
            } else {
                out.writeInt(bytes.length).writeBytes(bytes);
            }
        }
        out.writeShort(0);
        PgWriter.end(out, begun);
    }

    private static boolean hasPlaceholder(String sql) {
        return sql.indexOf('$') >= 0 && PLACEHOLDER.matcher(sql).find();
    }

    private static boolean isInput(Parameter parameter) {
        return parameter.direction() == Direction.IN || parameter.direction() == Direction.IN_OUT;
    }

    /** A procedure wants a NULL for each output. A function call leaves out arguments of type void. */
    private static int outputType(String sql) {
        Lexer lexer = new Lexer(sql, LexicalRules.POSTGRESQL);
        lexer.next();
        return lexer.isWord("call") ? INFERRED : PgType.VOID.oid();
    }

    /** Text is left untyped, like a quoted literal, to suit a column of any type. VARCHAR is declared, as by pgjdbc. */
    private static int declared(ValueType type) {
        return switch (type) {
            case UNKNOWN, CHAR, TEXT, JSON -> INFERRED;
            default -> PgType.of(type).oid();
        };
    }
}
