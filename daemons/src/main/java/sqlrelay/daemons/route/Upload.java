package sqlrelay.daemons.route;

import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.net.Transport;
import sqlrelay.daemons.session.TransactionStatus;

/** A client's bulk data on its way to several members, which all take it or all fail. */
public final class Upload {
    /** One member's share. */
    public interface Target {
        boolean takesInput();

        /** Sends data, which is valid only during the call. */
        void write(ByteBuf data);

        /** Ends the data, unless the member has stopped waiting for it or not yet begun. */
        void end(@Nullable RelayError failure);
    }

    private final CopySplitter splitter;
    private final List<Target> targets = new ArrayList<>();
    private @Nullable Outcome firstFailure;
    private int ready;
    private boolean flowing;

    public Upload(CopySplitter splitter) {
        this.splitter = splitter;
    }

    public void add(Target target) {
        targets.add(target);
    }

    /** A member waits for the data. True if it was the last, so that the client is to be asked now. */
    public boolean onReady(Target target) {
        if (firstFailure != null) {
            target.end(firstFailure.error());
        }
        flowing = ++ready == targets.size() && firstFailure == null;
        return flowing;
    }

    public boolean isFlowing() {
        return flowing;
    }

    public boolean takesInput() {
        return targets.stream().allMatch(Target::takesInput);
    }

    public void onData(ByteBuf data) {
        deal(shares -> splitter.onData(data, shares));
    }

    public void onEnd() {
        deal(splitter::onEnd);
        if (flowing) {
            flowing = false;
            targets.forEach(target -> target.end(null));
        }
    }

    public void fail(Outcome failure) {
        flowing = false;
        if (firstFailure == null) {
            firstFailure = failure;
            targets.forEach(target -> target.end(failure.error()));
        }
    }

    /** The outcomes, each failed one with the error that came first. */
    public CompletableFuture<List<Outcome>> outcomes(List<CompletableFuture<Outcome>> runs) {
        return CompletableFuture.allOf(runs.toArray(CompletableFuture[]::new))
                .thenRun(() -> IntStream.range(0, runs.size())
                        .filter(member -> firstFailure != null
                                && Objects.equals(runs.get(member).join().error(), firstFailure.error()))
                        .forEach(splitter::onRefusedBy))
                .thenApply(done -> runs.stream()
                        .map(CompletableFuture::join)
                        .map(outcome -> firstFailure == null || !outcome.failed()
                                ? outcome
                                : new Outcome(
                                        Outcome.NONE,
                                        firstFailure.error(),
                                        List.of(),
                                        outcome.status(),
                                        firstFailure.ending()))
                        .toList());
    }

    private void deal(Consumer<List<ByteBuf>> work) {
        List<ByteBuf> shares = new ArrayList<>();
        targets.forEach(target -> shares.add(Transport.ALLOCATOR.heapBuffer()));
        try {
            work.accept(shares);
            for (int index = 0; index < shares.size() && flowing; index++) {
                if (shares.get(index).isReadable()) {
                    targets.get(index).write(shares.get(index));
                }
            }
        } catch (RelayError refused) {
            fail(Outcome.failure(refused, TransactionStatus.IDLE));
        } finally {
            shares.forEach(ByteBuf::release);
        }
    }
}
