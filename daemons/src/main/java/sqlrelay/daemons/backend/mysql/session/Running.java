package sqlrelay.daemons.backend.mysql.session;

import io.netty.buffer.ByteBuf;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.backend.mysql.connection.Reply.Part;
import sqlrelay.daemons.backend.mysql.connection.ServerStatement;
import sqlrelay.daemons.backend.mysql.state.ClientStatement;
import sqlrelay.daemons.classify.Effect;
import sqlrelay.daemons.classify.Facts;
import sqlrelay.daemons.classify.mysql.MyCommand;
import sqlrelay.daemons.mywire.MyProtocol;

/** The answer to a statement, sent as text or prepared. */
final class Running extends Relayed {
    /** A prepared statement, and the server's copy that runs for it. */
    record Executed(ClientStatement prepared, ServerStatement copy) {}

    final Statement statement;
    final @Nullable Executed executed;
    private final @Nullable Substitutions substitutions;
    private final Consumer<Running> conclusion;
    private final @Nullable OutValuesFilter filter;

    Running(
            RelayedAnswers answers,
            Statement statement,
            @Nullable Substitutions substitutions,
            @Nullable Executed executed,
            Consumer<Running> conclusion) {
        super(answers);
        this.statement = statement;
        this.substitutions = substitutions;
        this.executed = executed;
        this.conclusion = conclusion;
        boolean mayCall = executed != null && statement.facts().verb() != Facts.Verb.DATA;
        this.filter = mayCall && !answers.wire.session.startup().has(MyProtocol.CLIENT_PS_MULTI_RESULTS)
                ? new OutValuesFilter(this)
                : null;
    }

    @Override
    boolean offersFile(String name) {
        return statement.facts().has(Effect.LOCAL_FILE)
                && MyCommand.parse(statement.sql(), statement.rules()).stream()
                        .anyMatch(command -> command.kind() == MyCommand.Kind.LOAD_LOCAL
                                && command.name().equals(name));
    }

    @Override
    public void onBytes(Part part, ByteBuf bytes, int start, int length) {
        if (filter == null) {
            pass(part, bytes, start, length);
        } else {
            filter.onBytes(part, bytes, start, length);
        }
    }

    void pass(Part part, ByteBuf bytes, int start, int length) {
        if (substitutions != null && part == Part.COLUMN && answers.areWanted()) {
            substitutions.writeColumn(output.out(), bytes, start, length);
        } else {
            super.onBytes(part, bytes, start, length);
        }
    }

    @Override
    void conclude() {
        conclusion.accept(this);
    }
}
