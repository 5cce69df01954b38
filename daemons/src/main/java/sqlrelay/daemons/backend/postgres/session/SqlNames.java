package sqlrelay.daemons.backend.postgres.session;

import io.netty.buffer.ByteBuf;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.backend.postgres.connection.Reply;
import sqlrelay.daemons.backend.postgres.state.ClientStatement;
import sqlrelay.daemons.backend.postgres.state.ClientStatements;
import sqlrelay.daemons.classify.Effect;
import sqlrelay.daemons.classify.Facts;
import sqlrelay.daemons.classify.postgres.PgCommand;
import sqlrelay.daemons.pgwire.PgProtocol;

/**
 * Lets SQL see a client's prepared statements. Before PREPARE, EXECUTE, DEALLOCATE or a look at
 * {@code pg_prepared_statements}, the statements concerned are put on the connection under the client's own names, so the
 * server gives its usual answers and errors. They are closed again before another client uses it.
 */
final class SqlNames {
    /** The text of a stand-in, which only takes up a name. */
    private static final String STAND_IN = "";

    /** Supplies the text to prepare, which for a statement that reads sequence values differs from run to run. */
    interface Texts {
        String textToRun(ClientStatement statement);
    }

    private final Wire wire;
    private final ClientStatements statements;
    private final StatementCopies copies;
    private final Texts texts;

    /** The text under each of the client's names on the server. */
    private final Map<String, String> present = new HashMap<>(0);

    SqlNames(Wire wire, StatementCopies copies, Texts texts) {
        this.copies = copies;
        this.wire = wire;
        this.statements = wire.session.statements();
        this.texts = texts;
    }

    static boolean areNeededBy(Facts facts) {
        return facts.has(Effect.NAMES_STATEMENTS) || facts.has(Effect.LISTS_STATEMENTS);
    }

    /** True once all that the text refers to is in place; until then the client is held. */
    boolean provideFor(Facts facts, List<PgCommand> commands) {
        if (!wire.drain()) {
            return false;
        }
        if (facts.has(Effect.LISTS_STATEMENTS)) {

            copies.withdrawAll();
            wire.connection.statements().retireAll();
            wire.connection.closeRetiredStatements();
            if (canPrepare()) {
                statements.named().forEach(statement -> put(statement, statement.sql()));
            }
            return wire.drain();
        }
        for (PgCommand command : commands) {
            ClientStatement statement = command.name().isEmpty() ? null : statements.find(command.name());
            if (statement != null && command.kind() == PgCommand.Kind.EXECUTE && canPrepare()) {
                put(statement, texts.textToRun(statement));
            } else if (statement != null
                    && (command.kind() == PgCommand.Kind.PREPARE || command.kind() == PgCommand.Kind.DEALLOCATE)) {
                occupy(statement);
            }
        }
        return wire.drain();
    }

    /** True once the statement itself is on the server under its own name. */
    boolean provide(ClientStatement statement, Facts facts) {
        if (wire.drain()) {
            put(statement, facts.has(Effect.LISTS_STATEMENTS) ? statement.sql() : texts.textToRun(statement));
        }
        return wire.drain();
    }

    /** True once the statement's name is taken on the server. */
    boolean provideName(ClientStatement statement) {
        if (wire.drain()) {
            occupy(statement);
        }
        return wire.drain();
    }

    /** The client's own message has made this statement on the server. */
    void onMade(ClientStatement statement) {
        present.put(statement.name(), statement.sql());
    }

    void onRemoved(String name, @Nullable ClientStatement statement) {
        present.remove(name);
        copies.retire(statement);
    }

    void onAllRemoved() {
        copies.withdrawAll();
        present.clear();
        wire.connection.statements().forgetAll();
    }

    void withdrawAll() {
        if (!present.isEmpty()) {
            present.keySet().forEach(wire.connection.statements()::closeLater);
            present.clear();
        }
    }

    private boolean canPrepare() {
        return !wire.hasTransactionFailed();
    }

    private void occupy(ClientStatement statement) {
        if (!present.containsKey(statement.name())) {
            put(statement, STAND_IN);
        }
    }

    private void put(ClientStatement statement, String text) {
        String name = statement.name();
        String before = present.put(name, text);
        if (text.equals(before)) {
            return;
        }
        if (before != null) {
            wire.close(PgProtocol.STATEMENT, name);
        }
        Reply reply = new Reply() {
            @Override
            public void onMessage(byte type, ByteBuf message) {
                if (type == PgProtocol.ERROR) {
                    onSkipped();
                }
                wire.ahead.onMessage(type, message);
            }

            @Override
            public void onSkipped() {
                present.remove(name);
                wire.connection.statements().closeLater(name);
            }
        };
        if (statement.isFromSql() && !text.equals(STAND_IN)) {
            wire.aside(text, reply);
        } else {
            wire.parse(name, text, text.equals(STAND_IN) ? List.of() : statement.parameterTypes(), reply);
        }
    }
}
