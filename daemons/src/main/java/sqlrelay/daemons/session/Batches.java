package sqlrelay.daemons.session;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.Column;
import sqlrelay.core.RelayError;
import sqlrelay.core.sql.Lexer;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.core.sql.TokenKind;

/**
 * Lets a front end take its client's requests one at a time while they reach the database together. Inside a
 * transaction, a change of rows is run with those that wait behind it, up to the first failure. Their answers are kept
 * until the front end comes to them.
 */
public final class Batches {
    /** A batch that has run for this long takes no more requests, so that the client keeps hearing answers. */
    public static final long PATIENCE_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    private static final int MOST_REQUESTS = 1024;

    /** Notices can't be held back at their source, so those beyond this are lost. */
    private static final long MOST_NOTICE_CHARACTERS = 16L << 20;

    /** A front end's look at its client's input, which consumes nothing. */
    public interface Lookahead {
        Lookahead NONE = () -> null;

        /**
         * The next request that the front end is certain to start if all before it succeed, with no other use of the
         * session in between. Null, or an error, means that there is no telling.
         */
        @Nullable
        Request next();
    }

    private final Spool spool;
    private final LexicalRules rules;
    private final SpooledResults.Listener listener;
    private final ArrayDeque<Answer> answers = new ArrayDeque<>(0);
    private @Nullable Run running;

    public Batches(Spool spool, LexicalRules rules, SpooledResults.Listener listener) {
        this.spool = spool;
        this.rules = rules;
        this.listener = listener;
    }

    /** Whether the front end's next request has been run already. It must then {@link #takeAnswer}. */
    public boolean hasAnswer() {
        return !answers.isEmpty();
    }

    /** The status as of the last request that the front end has come to. */
    public TransactionStatus statusOf(Session session) {
        return hasAnswer() ? TransactionStatus.OPEN : session.transactionStatus();
    }

    /** Runs a request, and maybe those behind it. Its results end only when the session is free again. */
    public void execute(Session session, Request request, SpooledResults results, Lookahead lookahead) {
        Request second = session.transactionStatus() == TransactionStatus.OPEN ? look(lookahead, request) : null;
        if (second == null || !isPlainChange(request)) {
            session.execute(request, results);
            return;
        }
        results.setAside();
        running = new Run(session, new ArrayList<>(List.of(request, second)), results, lookahead);
        session.executeBatch(running);
    }

    /** The results of a request that was run ahead, once its notices have gone to the listener. */
    public SpooledResults takeAnswer(Request request) {
        Answer answer = answers.remove();
        if (!answer.request.equals(request)) {
            // Going on would lose one write and double another.
            throw new IllegalStateException("the request that was run ahead is not the client's next");
        }
        answer.isTaken = true;
        answer.notices.forEach(Runnable::run);
        return answer.results;
    }

    /** Starts no further request of the running batch. */
    public void stop() {
        if (running != null) {
            running.lookahead = Lookahead.NONE;
            running.isStopped = true;
        }
    }

    /** Forgets what has been run ahead, which is going to be rolled back. */
    public void drop() {
        stop();
        if (running != null) {
            running.isDropped = true;
        }
        answers.forEach(answer -> answer.results.discard());
        answers.clear();
    }

    /** The next request, if it is a plain change or has the same text as the one before it. */
    private @Nullable Request look(Lookahead lookahead, Request previous) {
        try {
            Request next = lookahead.next();
            boolean fits =
                    next != null && (next.sql().equals(previous.sql()) ? hasOnlyInputs(next) : isPlainChange(next));
            return fits ? next : null;
        } catch (RelayError unreadable) {
            return null; // The front end reports it when it gets there.
        }
    }

    private boolean isPlainChange(Request request) {
        Lexer lexer = new Lexer(request.sql(), rules);
        lexer.next();
        if (!lexer.isAnyWord("insert", "update", "delete", "merge", "replace")) {
            return false;
        }
        while (lexer.next() != TokenKind.END) {
            if (lexer.isSymbol(';') || lexer.isWord("returning") || lexer.isWord("output")) {
                return false;
            }
        }
        return hasOnlyInputs(request);
    }

    private static boolean hasOnlyInputs(Request request) {
        for (Request.Parameter parameter : request.parameters()) {
            if (parameter.direction() != Request.Direction.IN) {
                return false;
            }
        }
        return true;
    }

    private final class Run implements Batch {
        private final Session session;
        private final List<Request> requests;
        private final SpooledResults first;
        private final boolean reliesOnColumnTypes;
        private final long startNanos = System.nanoTime();
        private Lookahead lookahead;
        private SpooledResults sink;
        private int index;
        private long noticeCharacters;
        private boolean isStopped;
        private boolean isDropped;

        Run(Session session, List<Request> requests, SpooledResults first, Lookahead lookahead) {
            this.session = session;
            this.requests = requests;
            this.first = first;
            this.reliesOnColumnTypes = first.reliesOnColumnTypes();
            this.lookahead = lookahead;
            this.sink = first;
        }

        @Override
        public Request current() {
            return requests.get(index);
        }

        @Override
        public @Nullable Request ahead(int places) {
            while (index + places >= requests.size()) {
                Request next =
                        requests.size() < MOST_REQUESTS ? look(lookahead, requests.get(requests.size() - 1)) : null;
                if (next == null) {
                    lookahead = Lookahead.NONE;
                    return null;
                }
                requests.add(next);
            }
            return requests.get(index + places);
        }

        @Override
        public void onNext() {
            if (index++ > 0) {
                sink.onEnd(null);
            }
            Answer answer = new Answer(session, current());
            sink = answer.results;
            if (isDropped) {
                sink.discard();
            } else {
                answers.add(answer);
            }
        }

        @Override
        public boolean reliesOnColumnTypes() {
            return reliesOnColumnTypes;
        }

        @Override
        public void onColumns(List<Column> columns) {
            stop(); // A front end that has rows to send may move on before the batch has ended.
            sink.onColumns(columns);
        }

        @Override
        public boolean onRow(Row row) {
            return sink.onRow(row);
        }

        @Override
        public void onComplete(Completion completion) {
            sink.onComplete(completion);
            if (sink.resultCount() > 1) {
                stop();
            }
        }

        @Override
        public void onNotice(String severity, RelayError notice) {
            noticeCharacters += index == 0 ? 0 : notice.fullText().length();
            if (noticeCharacters < MOST_NOTICE_CHARACTERS) {
                sink.onNotice(severity, notice);
            }
        }

        @Override
        public void onEnd(@Nullable RelayError failure) {
            boolean goesOn = failure == null
                    && !isStopped
                    && System.nanoTime() - startNanos < PATIENCE_NANOS
                    && session.transactionStatus() == TransactionStatus.OPEN;
            if (goesOn && ahead(1) != null) {
                onNext();
                session.executeBatch(this);
                return;
            }
            running = null;
            sink.onEnd(failure);
            if (index > 0) {
                first.onEnd(null);
            }
        }
    }

    /** Keeps a request's results and notices from the front end until it takes them. */
    private final class Answer implements SpooledResults.Listener {
        private final Request request;
        private final SpooledResults results;
        private final List<Runnable> notices = new ArrayList<>(0);
        private boolean isTaken;

        Answer(Session session, Request request) {
            this.request = request;
            results = new SpooledResults(session, spool, this);
            results.setAside();
        }

        @Override
        public void onProgress() {
            if (isTaken) {
                listener.onProgress();
            }
        }

        @Override
        public void onNotice(String severity, RelayError notice) {
            notices.add(() -> listener.onNotice(severity, notice));
        }
    }
}
