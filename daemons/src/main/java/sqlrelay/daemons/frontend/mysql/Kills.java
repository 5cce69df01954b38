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
 * One client's KILL statements, for which only the same user's clients of the same instance exist. While another relay
 * is asked, the link's answer is held back.
 */
final class Kills {
    private final Instance instance;
    private final Client client;
    private final int connectionId;
    private final long proof;
    private final Consumer<ByteBuf> output;
    private @Nullable ByteBuf held;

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
        if (target != (int) target || held != null) {
            return MyErrors.unknownThread(target);
        }
        Interruption request = new Interruption((int) target, proof, !queryOnly);
        boolean isHere = ClientIds.isHere(request);
        var outcome = ClientIds.interrupt(instance.config(), request);
        if (isHere) {
            return null;
        }
        if (outcome.isDone() && !outcome.isCompletedExceptionally()) {
            return outcome.join() ? null : MyErrors.unknownThread(target);
        }
        held = Transport.ALLOCATOR.ioBuffer();
        outcome.whenCompleteAsync(
                (found, failure) -> release(
                        failure != null ? RelayError.from(failure) : found ? null : MyErrors.unknownThread(target)),
                client.loop());
        return null;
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

    private void release(@Nullable RelayError failure) {
        ByteBuf answer = held;
        held = null;
        if (answer != null) {
            boolean isOnePacket = answer.readableBytes() > MyProtocol.HEADER
                    && answer.readableBytes() == MyProtocol.HEADER + answer.getUnsignedMediumLE(0);
            if (failure != null && isOnePacket) {
                MyErrors.write(answer.clear(), 1, failure);
            }
            output.accept(answer);
        }
    }
}
