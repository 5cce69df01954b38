package sqlrelay.daemons.differential;

import java.io.IOException;
import java.util.List;
import java.util.function.UnaryOperator;

/** Plays one history in one protocol. It must take any steps in any order, since shrinking drops them at will. */
public interface Player extends AutoCloseable {
    /** The same, with each reply changed before it is compared. One that becomes empty is left out. */
    default Player editing(UnaryOperator<String> edit) {
        return new Player() {
            @Override
            public List<String> play(History.Step step) throws IOException {
                return Player.this.play(step).stream()
                        .map(edit)
                        .filter(reply -> !reply.isEmpty())
                        .toList();
            }

            @Override
            public void close() throws IOException {
                Player.this.close();
            }
        };
    }

    interface Source {
        /** A player with no clients yet, on a database in its first state. */
        Player open() throws IOException;
    }

    /** Every message that the step brought, in full, less the ids that must differ from one run to the next. */
    List<String> play(History.Step step) throws IOException;

    @Override
    void close() throws IOException;
}
