package sqlrelay.daemons.backend.mysql.session;

import io.netty.buffer.ByteBuf;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.backend.mysql.connection.Reply.Part;
import sqlrelay.daemons.backend.mysql.state.Outcome;
import sqlrelay.daemons.mywire.MyProtocol;
import sqlrelay.daemons.mywire.MyReader;

/** The answer to a command that the client waits for. */
class Relayed extends Outcome {
    /** Where a statement's id is, in a command's packet and in the answer to COM_STMT_PREPARE. */
    static final int ID_AT = MyProtocol.HEADER + 1;

    final RelayedAnswers answers;

    Relayed(RelayedAnswers answers) {
        super(answers.wire.session.output());
        this.answers = answers;
    }

    /** Notes what the command has changed, before the client's next is looked at. */
    void conclude() {
        RelayError error = error();
        if (error != null) {
            answers.wire.session.diagnostics().onError(error);
            answers.wire.onConditionsRaised();
        } else if (ok() != null) {
            answers.wire.session.diagnostics().setRowCount(0);
        }
    }

    boolean offersFile(String name) {
        return false;
    }

    @Override
    public void onBytes(Part part, ByteBuf bytes, int start, int length) {
        if (part == Part.REQUEST) {
            if (!offersFile(new MyReader(bytes, start, length)
                    .skip(MyProtocol.HEADER + 1)
                    .rest())) {
                throw new RelayError(
                        ErrorKind.PROTOCOL_VIOLATION,
                        "the server asked for a file that the client's statement does not name in LOAD DATA LOCAL");
            }
            answers.onFileRequested();
        }
        if (answers.areWanted()) {
            super.onBytes(part, bytes, start, length);
        }
    }

    @Override
    public final void onDone() {
        answers.onOldestDone();
    }
}
