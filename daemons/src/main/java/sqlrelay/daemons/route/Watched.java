package sqlrelay.daemons.route;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.session.Completion;
import sqlrelay.daemons.session.ForwardingSink;
import sqlrelay.daemons.session.ResultSink;

/** Passes results on to a sink, and makes an outcome of how they ended. */
public final class Watched extends ForwardingSink {
    private final Member member;
    private final CompletableFuture<Outcome> outcome = new CompletableFuture<>();
    private Completion completion = Outcome.NONE;

    public Watched(Member member, ResultSink sink) {
        super(sink);
        this.member = member;
    }

    public CompletableFuture<Outcome> outcome() {
        return outcome;
    }

    @Override
    public void onComplete(Completion completed) {
        completion = completed;
        super.onComplete(completed);
    }

    @Override
    public void onEnd(@Nullable RelayError failure) {
        super.onEnd(failure);
        outcome.complete(new Outcome(completion, failure, List.of(), member.transactionStatus(), null));
    }
}
