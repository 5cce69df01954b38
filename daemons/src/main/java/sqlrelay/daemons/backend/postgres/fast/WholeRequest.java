package sqlrelay.daemons.backend.postgres.fast;

import io.netty.buffer.ByteBuf;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.backend.postgres.state.ClientStatement;
import sqlrelay.daemons.backend.postgres.state.ClientStatements;
import sqlrelay.daemons.pgwire.PgProtocol;
import sqlrelay.daemons.pgwire.PgReader;

/**
 * One statement's whole, well-formed request at the head of a client's input: a Query, or {@code [Parse [Describe]] Bind
 * [Describe] Execute Sync} on the unnamed portal. It stays in the input until it is answered, so it can be sent again.
 * Offsets count from its start.
 */
final class WholeRequest {
    private static final int LONGEST = 32 << 10;

    enum Form {
        QUERY,
        /** It prepares the unnamed statement itself. */
        PARSE,
        /** It runs a named statement that was prepared earlier. */
        BIND
    }

    final Form form;
    final ClientStatement statement;
    int length;
    boolean describesStatement;
    int parameterCount;

    /** Where Bind's parameter formats start, after the two names. */
    int parametersAt;

    int resultFormatsAt;

    /** Where the messages after Bind start. */
    int tailAt;

    private WholeRequest(Form form, ClientStatement statement) {
        this.form = form;
        this.statement = statement;
    }

    static @Nullable WholeRequest read(ByteBuf input, ClientStatements statements) {
        try {
            return new Scan(input).request(statements);
        } catch (RelayError malformed) {
            return null; // The ordinary path reports it, on a connection that no other client shares.
        }
    }

    private static final class Scan {
        private final ByteBuf input;
        private final int start;
        private final int limit;
        private int next;

        Scan(ByteBuf input) {
            this.input = input;
            this.start = input.readerIndex();
            this.limit = Math.min(input.writerIndex(), start + LONGEST);
            this.next = start;
        }

        @Nullable
        WholeRequest request(ClientStatements statements) {
            PgReader query = take(PgProtocol.QUERY);
            if (query != null) {
                WholeRequest request = new WholeRequest(Form.QUERY, ClientStatement.ofQuery(query));
                request.length = next - start;
                return request;
            }
            WholeRequest request = null;
            PgReader parse = take(PgProtocol.PARSE);
            if (parse != null) {
                if (parse.remaining() == 0 || input.getByte(parse.position()) != 0) {
                    return null;
                }
                request = new WholeRequest(Form.PARSE, ClientStatement.ofParse(parse));
                request.describesStatement = takeDescribe(PgProtocol.STATEMENT);
            }
            PgReader bind = take(PgProtocol.BIND);
            if (bind == null || bind.int8() != 0) {
                return null;
            }
            String name = ClientStatements.significant(bind.string());
            if (request == null && !name.isEmpty()) {
                ClientStatement named = statements.find(name);
                request = named == null || named.signature() == null ? null : new WholeRequest(Form.BIND, named);
            } else if (!name.isEmpty()) {
                return null;
            }
            return request == null ? null : rest(request, bind);
        }

        private @Nullable WholeRequest rest(WholeRequest request, PgReader bind) {
            request.parametersAt = bind.position() - start;
            bind.skip(2 * bind.int16());
            request.parameterCount = bind.int16();
            for (int parameter = 0; parameter < request.parameterCount; parameter++) {
                bind.skipValue();
            }
            request.resultFormatsAt = bind.position() - start;
            bind.skip(2 * bind.int16());
            bind.expectEnd();
            request.tailAt = next - start;
            takeDescribe(PgProtocol.PORTAL);
            PgReader execute = take(PgProtocol.EXECUTE);
            PgReader sync = take(PgProtocol.SYNC);
            if (execute == null
                    || sync == null
                    || execute.int8() != 0
                    || execute.remaining() != 4
                    || sync.remaining() != 0) {
                return null;
            }
            request.length = next - start;
            return request;
        }

        /** Takes a Describe of the unnamed statement or portal; any other stays, and so spoils the pattern. */
        private boolean takeDescribe(byte kind) {
            int before = next;
            PgReader describe = take(PgProtocol.DESCRIBE);
            if (describe != null && describe.int8() == kind && describe.int8() == 0 && describe.remaining() == 0) {
                return true;
            }
            next = before;
            return false;
        }

        private @Nullable PgReader take(byte type) {
            if (limit - next < PgProtocol.HEADER || input.getByte(next) != type) {
                return null;
            }
            int length = input.getInt(next + 1);
            if (length < 4 || length >= limit - next) {
                return null;
            }
            PgReader reader = new PgReader(input, next);
            next += 1 + length;
            return reader;
        }
    }
}
