package sqlrelay.daemons.backend.postgres.session;

import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.backend.postgres.connection.Reply;
import sqlrelay.daemons.backend.postgres.connection.SettingsSql;
import sqlrelay.daemons.backend.postgres.state.ClientStatement;
import sqlrelay.daemons.backend.postgres.state.SessionState;
import sqlrelay.daemons.classify.postgres.PgCommand;
import sqlrelay.daemons.pgwire.PgErrors;
import sqlrelay.daemons.pgwire.PgProtocol;
import sqlrelay.daemons.pgwire.PgReader;
import sqlrelay.daemons.sharing.Profile;

/**
 * Follows the answer to a text statement by statement. It applies the commands that no rollback undoes, such as PREPARE
 * and DISCARD, as each one completes, and hides the statements that the relay added to the text.
 */
final class Outcomes implements Reply {
    private final SessionState session;

    private final SqlNames names;
    private final Sequences sequences;
    private final Reply client;
    private final EditedText text;
    private final String sql;

    /** One for each statement that the server will run; null for one of the relay's. */
    private final List<@Nullable PgCommand> steps = new ArrayList<>();

    private int step;

    Outcomes(SessionState session, SqlNames names, Sequences sequences, Reply client, String sql, EditedText text) {
        this.session = session;

        this.names = names;
        this.sequences = sequences;
        this.client = client;
        this.sql = sql;
        this.text = text;
    }

    /**
     * The statements to run after this command. The server's RESET returns to how the connection began, and the client
     * expects how its own session began.
     */
    static List<String> restoring(PgCommand command, Profile startup) {
        Profile undone =
                switch (command.kind()) {
                    case DISCARD_ALL -> startup;
                    case RESET_ALL -> startup.only(name -> !SettingsSql.isRole(name));
                    case RESET, RESET_LOCAL -> startup.only(command.name()::equals);
                    default -> Profile.DEFAULT;
                };
        return SettingsSql.applyOneByOne(undone, name -> command.kind() == PgCommand.Kind.RESET_LOCAL);
    }

    void expect(PgCommand command) {
        steps.add(command);
    }

    void expectHidden() {
        steps.add(null);
    }

    @Override
    public boolean streamsRows() {
        return true;
    }

    @Override
    public void onRows(ByteBuf rows) {
        if (!isHidden()) {
            client.onRows(rows);
        }
    }

    @Override
    public void onMessage(byte type, ByteBuf message) {
        if (type == PgProtocol.ERROR && text.isEdited()) {
            session.noteFailure();
            PgErrors.copyChanging(
                    session.output().out(),
                    message,
                    'P',
                    position -> "" + text.originalPosition(Integer.parseInt(position)));
        } else if (!isHidden() || type == PgProtocol.ERROR || type == PgProtocol.READY) {
            client.onMessage(type, message);
        }
        if (type == PgProtocol.COMMAND_COMPLETE && step < steps.size()) {
            PgCommand command = steps.get(step++);
            if (command != null) {
                onComplete(command, new PgReader(message).string());
            }
        }
    }

    private boolean isHidden() {
        return step < steps.size() && steps.get(step) == null;
    }

    private void onComplete(PgCommand command, String tag) {
        switch (tag) {
            case "PREPARE" -> onPrepared(command);
            case "DEALLOCATE" ->
                names.onRemoved(command.name(), session.statements().remove(command.name()));
            case "DEALLOCATE ALL" -> removeStatements();
            case "DISCARD SEQUENCES" -> sequences.onDiscarded();
            case "DISCARD ALL" -> {
                removeStatements();
                sequences.onDiscarded();
            }
            default -> {}
        }
    }

    private void onPrepared(PgCommand command) {
        String own = steps.size() == 1 ? sql : sql.substring(command.start(), command.end());
        ClientStatement statement = new ClientStatement(command.name(), own, List.of(), true);
        statement.setState(ClientStatement.State.READY);
        session.statements().add(statement);
        names.onMade(statement);
    }

    private void removeStatements() {
        session.statements().removeAllNamed();
        names.onAllRemoved();
    }
}
