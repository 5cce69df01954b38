package sqlrelay.daemons.backend.mysql.session;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.backend.mysql.connection.Reply.Part;
import sqlrelay.daemons.backend.mysql.connection.ServerStatement;
import sqlrelay.daemons.backend.mysql.state.ClientStatement;
import sqlrelay.daemons.backend.mysql.state.Diagnostics;
import sqlrelay.daemons.backend.mysql.state.SessionState;
import sqlrelay.daemons.classify.Facts;
import sqlrelay.daemons.sharing.KeptStatements.Entry;

/** The answer to COM_STMT_PREPARE, in which the client gets an id of its own. */
final class Preparing extends Relayed {
    private final Wire wire;
    private final ClientStatement.Key key;
    private final Facts facts;
    private final int id;
    private @Nullable Entry<ServerStatement> entry;

    private Preparing(RelayedAnswers answers, ClientStatement.Key key, Facts facts) {
        super(answers);
        this.wire = answers.wire;
        this.key = key;
        this.facts = facts;
        this.id = wire.session.statements().nextId();
    }

    static Preparing send(RelayedAnswers answers, ClientStatement.Key key, Facts facts) {
        Preparing answer = new Preparing(answers, key, facts);
        answer.entry = answers.wire.connection.prepare(key.sql(), answer);
        return answer;
    }

    @Override
    public void onBytes(Part part, ByteBuf bytes, int start, int length) {
        if (part == Part.HEAD) {
            bytes.setIntLE(start + ID_AT, id);
        }
        super.onBytes(part, bytes, start, length);
    }

    @Override
    void conclude() {
        ServerStatement copy = requireNonNull(entry).handle();
        if (!copy.isReady()) {
            super.conclude();
            return;
        }
        SessionState session = wire.session;
        wire.connection.statements().keep(key, entry);
        session.statements().add(id, new ClientStatement(key, session.rules(), copy.parameterCount()));
        if (copy.warnings() > 0 || Diagnostics.clearsConditions(facts, true)) {
            session.diagnostics().onWarnings(copy.warnings());
        }
        if (copy.warnings() > 0) {
            wire.onConditionsRaised();
        }
    }
}
