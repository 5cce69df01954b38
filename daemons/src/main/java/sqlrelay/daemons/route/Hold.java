package sqlrelay.daemons.route;

import io.netty.channel.EventLoop;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import sqlrelay.core.RelayError;

/** A statement's wait at a closed {@link Gate}. */
final class Hold {
    private final Turn turn;
    private boolean isOver;

    Hold(Turn turn, Gate gate, Runnable start) {
        this.turn = turn;
        EventLoop loop = turn.conversation.client().loop();
        Runnable goOn = () -> loop.execute(() -> {
            if (end()) {
                start.run();
            }
        });
        gate.whenOpen(goOn);
        Duration patience = gate.patience();
        if (!patience.isZero()) {
            Runnable giveUp = () -> {
                gate.forget(goOn);
                turnAway(RouteErrors.stillPaused(patience));
            };
            loop.schedule(giveUp, patience.toNanos(), TimeUnit.NANOSECONDS);
        }
    }

    /** False if the statement is no longer waiting. */
    boolean turnAway(RelayError reason) {
        if (!end()) {
            return false;
        }
        if (turn.text.control().kind() == Control.Kind.BEGIN) {
            turn.conversation.fail(reason); // What a driver has sent behind it would be committed by itself.
        } else {
            turn.fail(reason);
        }
        return true;
    }

    private boolean end() {
        boolean wasWaiting = !isOver && !turn.hasEnded();
        isOver = true;
        return wasWaiting;
    }
}
