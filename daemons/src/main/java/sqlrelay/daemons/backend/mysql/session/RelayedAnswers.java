package sqlrelay.daemons.backend.mysql.session;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.backend.mysql.state.SessionState;

/** The answers that are on their way from a connection to its client, oldest first. */
final class RelayedAnswers {
    final Wire wire;
    private final ArrayDeque<Relayed> awaited = new ArrayDeque<>(1);
    private @Nullable Upload upload;
    private boolean unwanted;

    RelayedAnswers(Wire wire) {
        this.wire = wire;
    }

    void add(Relayed answer) {
        awaited.add(answer);
    }

    int count() {
        return awaited.size();
    }

    boolean awaits(Relayed answer) {
        return !unwanted && awaited.contains(answer);
    }

    @Nullable
    Relayed first() {
        return awaited.peekFirst();
    }

    @Nullable
    Relayed last() {
        return awaited.peekLast();
    }

    /** The client has gone, so the rest is read and dropped. */
    void abandon() {
        unwanted = true;
    }

    boolean areWanted() {
        return !unwanted;
    }

    void onFileRequested() {
        upload = new Upload(wire.session.input().framer());
    }

    boolean isUploading() {
        return upload != null;
    }

    boolean hasPieceOfFile() {
        return upload != null && upload.hasPiece();
    }

    boolean movePieceOfFile() {
        if (!wire.connection.isWritable()) {
            return false;
        }
        if (requireNonNull(upload).movePiece(awaited.isEmpty() ? null : wire.connection)) {
            upload = null;
        }
        return true;
    }

    void onOldestDone() {
        Relayed answer = awaited.remove();
        if (unwanted) {
            return;
        }
        SessionState session = wire.session;
        if (answer.error() != null) {
            session.noteFailure();
        }
        answer.conclude();
        session.endAnswer(wire.status());
        if (awaited.peek() instanceof Running next) {
            session.beginRequest();
            session.noteStatement(next.statement.facts().fingerprint());
        }
    }
}
