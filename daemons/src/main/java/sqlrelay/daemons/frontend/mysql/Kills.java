package sqlrelay.daemons.frontend.mysql;

import io.netty.buffer.ByteBuf;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.cancel.ClientIds;
import sqlrelay.daemons.cancel.Interruption;
import sqlrelay.daemons.instance.Instance;
import sqlrelay.daemons.mywire.MyErrors;
import sqlrelay.daemons.mywire.MyProtocol;
import sqlrelay.daemons.net.Transport;
import sqlrelay.daemons.session.Client;

/**
 * One client's KILL statements, for which only the same user's clients of the same instance exist. The link's answer is
 * held back until the target's event loop, here or in another relay, has acted: drivers take it to mean that the KILL can no
 * longer hit their next statement.
 */
final class Kills {
    private final Instance instance;
    private final Client client;
    private final int connectionId;
    private final long proof;
    private final Consumer<ByteBuf> output;
    private @Nullable ByteBuf held;
    private int underWay;
    private @Nullable RelayError failure;
    private @Nullable Runnable afterAnswer;

    Kills(Instance instance, Client client, int connectionId, Consumer<ByteBuf> output) {
        this.instance = instance;
        this.client = client;
        this.connectionId = connectionId;
        this.proof = Interruption.proofOfLogin(instance.id(), client.identity().user());
        this.output = output;
    }

    void register() {
        if (!ClientIds.register(connectionId, proof, client)) {
            client.disconnect(new RelayError(
                    ErrorKind.CONNECTION_LOST, "another client drew the same connection id", "", "Connect again."));
        }
    }

    /** Why the client may not, or null if it is under way. */
    @Nullable
    RelayError kill(long target, boolean queryOnly) {
        Interruption request = new Interruption((int) target, proof, !queryOnly);
        // Of several answers that are held, none can be turned into an error.
        if (target != (int) target || (held != null && !ClientIds.isHere(request))) {
            return MyErrors.unknownThread(target);
        }
        var outcome = ClientIds.interrupt(instance.config(), request);
        if (outcome.isDone() && !outcome.isCompletedExceptionally()) {
            return outcome.join() ? null : MyErrors.unknownThread(target);
        }
        if (target != connectionId) {
            if (underWay++ == 0) {
                held = Transport.ALLOCATOR.ioBuffer();
            }
            outcome.whenCompleteAsync(
                    (found, fault) -> onOutcome(
                            fault != null ? RelayError.from(fault) : found ? null : MyErrors.unknownThread(target)),
                    client.loop());
        }
        return null;
    }

    /** For the session's last step, which must not overtake an answer. */
    void whenAnswered(Runnable step) {
        if (held == null) {
            step.run();
        } else {
            afterAnswer = step;
        }
    }

    void send(ByteBuf bytes) {
        if (held == null) {
            output.accept(bytes);
        } else {
            held.writeBytes(bytes);
            bytes.release();
        }
    }

    void close() {
        ClientIds.withdraw(connectionId, client);
    }

    private void onOutcome(@Nullable RelayError error) {
        failure = failure == null ? error : failure;
        ByteBuf answer = held;
        if (--underWay > 0 || answer == null) {
            return;
        }
        boolean isOnePacket = answer.readableBytes() > MyProtocol.HEADER
                && answer.readableBytes() == MyProtocol.HEADER + answer.getUnsignedMediumLE(0);
        if (failure != null && isOnePacket) {
            MyErrors.write(answer.clear(), 1, failure);
        }
        held = null;
        failure = null;
        output.accept(answer);
        if (afterAnswer != null) {
            afterAnswer.run();
        }
    }
}
