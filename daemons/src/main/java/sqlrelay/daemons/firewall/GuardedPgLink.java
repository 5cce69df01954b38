package sqlrelay.daemons.firewall;

import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.pgwire.PgFramer;
import sqlrelay.daemons.pgwire.PgLink;
import sqlrelay.daemons.pgwire.PgProtocol;
import sqlrelay.daemons.pgwire.PgReader;
import sqlrelay.daemons.pgwire.PgWriter;
import sqlrelay.daemons.translate.InterceptingLink;

/**
 * The guard on PostgreSQL's protocol. In place of a refused message goes one that the server is sure to reject, so the
 * error comes in its turn and fails the transaction; {@link PgAnswers} then puts the real reason in.
 */
final class GuardedPgLink extends InterceptingLink implements PgLink {
    private static final int LONGEST_NAME = 63;
    private static final int LONGEST_HEAD = 64 << 10;

    /** Drivers call these by object id. */
    private static final Map<Integer, String> LARGE_OBJECT_FUNCTIONS = Map.ofEntries(
            Map.entry(715, "lo_create"),
            Map.entry(952, "lo_open"),
            Map.entry(953, "lo_close"),
            Map.entry(954, "loread"),
            Map.entry(955, "lowrite"),
            Map.entry(956, "lo_lseek"),
            Map.entry(957, "lo_creat"),
            Map.entry(958, "lo_tell"),
            Map.entry(964, "lo_unlink"),
            Map.entry(1004, "lo_truncate"),
            Map.entry(3170, "lo_lseek64"),
            Map.entry(3171, "lo_tell64"),
            Map.entry(3172, "lo_truncate64"));

    private final Guard guard;
    private final PgAnswers answers;
    private final PgFramer input;
    private final Runnable onClosed;
    private boolean isClosed;

    private GuardedPgLink(Guard guard, Runnable onClosed, PgLink link, PgAnswers answers, PgFramer input) {
        super(link, answers, input, guard.user.rules().longestSql());
        this.guard = guard;
        this.onClosed = onClosed;
        this.answers = answers;
        this.input = input;
    }

    static PgLink open(Guard guard, Runnable onClosed, PgLink.Peer peer, Function<PgLink.Peer, PgLink> opener) {
        PgAnswers answers = new PgAnswers(guard, peer);
        return new GuardedPgLink(guard, onClosed, opener.apply(answers), answers, new PgFramer());
    }

    @Override
    protected boolean step() {
        if (!input.hasHeader()) {
            return false;
        }
        return switch (input.type()) {
            case PgProtocol.QUERY -> isWhole() && query();
            case PgProtocol.PARSE -> isWhole() && parse();
            case PgProtocol.CLOSE -> isWhole() && forget();
            case PgProtocol.BIND -> hasHead() && bind();
            case PgProtocol.FUNCTION_CALL -> hasHead() && callFunction();
            case PgProtocol.SYNC -> {
                answers.onRequestEnded();
                yield pass();
            }
            default -> pass();
        };
    }

    @Override
    public void close() {
        super.close();
        if (!isClosed) {
            isClosed = true;
            answers.release();
            onClosed.run();
        }
    }

    private boolean query() {
        RelayError refusal = guard.run(new PgReader(input.bytes()).string(), reading(), answers.isSettled());
        return endRequest(refusal);
    }

    private boolean parse() {
        PgReader message = new PgReader(input.bytes());
        String name = nameIn(message);
        RelayError refusal = guard.prepare(name, message.string(), reading(), answers.isSettled());
        return refusal == null ? pass() : refuse(name, refusal);
    }

    private boolean bind() {
        PgReader message = head();
        message.string();
        RelayError refusal = guard.runPrepared(nameIn(message), reading());
        answers.onBound();
        // Any name but the empty one leaves the client's statements alone.
        return refusal == null ? pass() : refuse("sqlrelay refusal", refusal);
    }

    private boolean forget() {
        PgReader message = new PgReader(input.bytes());
        if (message.int8() == PgProtocol.STATEMENT) {
            guard.forget(nameIn(message));
        }
        return pass();
    }

    private boolean callFunction() {
        String name = LARGE_OBJECT_FUNCTIONS.get(head().int32());
        RelayError refusal = name == null
                ? guard.runUnknown("a function that is called by number", reading())
                : guard.run("select " + name + "()", reading(), true);
        return endRequest(refusal);
    }

    private boolean endRequest(@Nullable RelayError refusal) {
        answers.onRequestEnded();
        if (refusal == null) {
            return pass();
        }
        PgWriter.text(out(), PgProtocol.QUERY, answers.standIn(refusal));
        return drop();
    }

    private boolean refuse(String statement, RelayError refusal) {
        PgWriter.parse(out(), statement, answers.standIn(refusal), List.of());
        return drop();
    }

    /** The server looks no further than this. */
    private static String nameIn(PgReader message) {
        String name = message.string();
        return name.length() > LONGEST_NAME ? name.substring(0, LONGEST_NAME) : name;
    }

    private boolean isWhole() {
        requireHoldable(input.size());
        return input.hasMessage();
    }

    /** Whether the message's names are here. Its values may be far too long to wait for. */
    private boolean hasHead() {
        return input.bytes().readableBytes() >= Math.min(input.size(), LONGEST_HEAD);
    }

    private PgReader head() {
        int start = input.bytes().readerIndex();
        return new PgReader(input.bytes(), start + PgProtocol.HEADER, start + Math.min(input.size(), LONGEST_HEAD));
    }

    private boolean pass() {
        input.beginPieces(input.size());
        return true;
    }

    private boolean drop() {
        dropPieces();
        return pass();
    }
}
