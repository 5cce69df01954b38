package sqlrelay.daemons.backend.postgres.session;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.backend.postgres.connection.Answer;
import sqlrelay.daemons.backend.postgres.connection.Reply;
import sqlrelay.daemons.backend.postgres.connection.ServerSequences;
import sqlrelay.daemons.backend.postgres.monitor.PgMonitor;
import sqlrelay.daemons.backend.postgres.state.SessionState;
import sqlrelay.daemons.classify.Effect;
import sqlrelay.daemons.classify.Facts;
import sqlrelay.daemons.classify.postgres.PgCatalog;
import sqlrelay.daemons.classify.postgres.SequenceCall;
import sqlrelay.daemons.pgwire.PgErrors;
import sqlrelay.daemons.pgwire.PgProtocol;
import sqlrelay.daemons.sharing.session.Traces;

/**
 * Makes {@code lastval()} and {@code currval()} follow a client. Its values are read off the connection when a
 * transaction that may have drawn any ends, and later stand in for those calls in its SQL.
 *
 * <p>The server is then told to forget them, unless that would throw away a sequence's cached numbers. In that case the
 * values that stay are remembered, so that they aren't taken for the next client's.
 */
final class Sequences {
    private static final String DISCARD = "DISCARD SEQUENCES";

    private static final Pattern LEAVES_FAILURE = Pattern.compile("(?i)[; ]*(rollback|abort|commit|end|prepare tr)");
    private static final long NONE = -1;

    /** In place of a sequence's id: the value is that of lastval. */
    private static final long LAST = 0;

    private static final int LONGEST_PREFIX = 8 << 10;

    /**
     * Reports each defined value as "id value", where a plain call would fail on one that is undefined or forbidden, or
     * wait for one that is locked. Each call takes a lock, so the reading of all sequences commits now and then.
     */
    private static final String CAREFUL_READ = """
            DO $$DECLARE s pg_catalog.oid; n pg_catalog.int4 = 0;
            t pg_catalog.text = pg_catalog.current_setting('lock_timeout');
            BEGIN FOR s IN VALUES ('0'::pg_catalog.oid)%s LOOP
            SET LOCAL lock_timeout = 10;
            BEGIN RAISE INFO '%% %%', s, CASE s WHEN '0' THEN pg_catalog.lastval() ELSE pg_catalog.currval(s) END;
            EXCEPTION WHEN insufficient_privilege OR lock_not_available THEN RAISE INFO '%% denied', s;
            WHEN OTHERS THEN NULL; END;
            n = n + 1; IF %s AND n %% 100 = 0 THEN COMMIT; END IF;
            END LOOP; PERFORM pg_catalog.set_config('lock_timeout', t, true); END$$""";

    private static final String READ_ALL = CAREFUL_READ.formatted(
            " UNION ALL SELECT oid FROM pg_catalog.pg_class"
                    + " WHERE relkind = 'S' AND NOT pg_catalog.pg_is_other_temp_schema(relnamespace)",
            true);

    private static final Pattern REPORT = Pattern.compile("(\\d+) (-?\\d+|denied)");

    private final Wire wire;
    private final SessionState session;
    private final Traces traces;
    private final PgMonitor monitor;
    private final ServerSequences server;
    private boolean holdsOthers;
    private boolean plainReadFailed;

    /** A temporary table may stand in for one of the same name, with sequences that the catalog does not show. */
    private boolean mayHaveTemporary;

    /** Whether the session's values include all that has been drawn so far. */
    private boolean upToDate = true;

    Sequences(Wire wire, Traces traces, PgMonitor monitor) {
        this.wire = wire;
        this.session = wire.session;
        this.traces = traces;
        this.monitor = monitor;
        this.server = wire.connection.sequences();
        this.holdsOthers = !server.values().isEmpty();
    }

    void onStatementSent(Facts facts) {
        upToDate &= facts.provenRead() || facts.verb() == Facts.Verb.BEGIN;
        mayHaveTemporary |= facts.has(Effect.TEMPORARY_OBJECTS);
    }

    /** True once a later draw here can be told from those before one on a router's other member. */
    boolean noteDrawsElsewhere() {
        if (!session.hasNewDrawsElsewhere()) {
            return true;
        }
        if (!wire.drain()) {
            return false;
        }
        if (!isUpToDate() && !wire.hasTransactionFailed()) {
            readInTransaction();
            return wire.drain() && noteDrawsElsewhere();
        }
        session.noteDrawsElsewhere();
        return true;
    }

    /** True once a statement that may ask for sequence values can be sent; until then the client is held. */
    boolean prepareFor(Facts facts, String sql) {
        boolean reads = facts.has(Effect.READS_SEQUENCES);
        upToDate = isUpToDate();
        boolean mayBeOvertaken = reads && session.isLastValueOvertaken() && callsLastval(facts, sql);
        if (mayBeOvertaken && upToDate) {
            wire.refuse(new RelayError(
                    ErrorKind.UNSUPPORTED,
                    "the last statement that could generate an id made no new one, so lastval() may be another member's",
                    "",
                    "Ask for it right after the INSERT that generates it, or use RETURNING."));
            return false;
        }
        boolean mustForget = holdsOthers
                && (facts.has(Effect.OPAQUE)
                        || facts.has(Effect.PEEKS_SEQUENCES)
                        || (reads && !isAnsweredHere(facts, sql)));
        if (!mustForget && !(reads && !upToDate && (hasValues() || mayBeOvertaken))) {
            return true;
        }
        if (!wire.drain()) {
            return false;
        }
        if (wire.hasTransactionFailed()) {
            // Nothing can be asked now. That matters only to a text that leaves the failed transaction and goes on.
            if (facts.verb() == Facts.Verb.SEVERAL
                    && LEAVES_FAILURE.matcher(facts.fingerprint()).lookingAt()) {
                wire.refuse(new RelayError(
                        ErrorKind.UNSUPPORTED,
                        "sequence values can't be looked up in the query that ends a failed transaction",
                        "",
                        "Send the ROLLBACK as a query of its own."));
                return false;
            }
            return true;
        }
        if (upToDate) {
            holdsOthers = false;
            server.values().clear();
            wire.aside(DISCARD, wire.ahead);
        } else {
            readInTransaction();
        }
        return wire.drain() && prepareFor(facts, sql);
    }

    /**
     * Puts the client's values in place of the calls, except where the text itself may have drawn a newer one.
     *
     * @param upTo the facts of the text up to a position
     */
    void substitute(EditedText text, List<SequenceCall> calls, Facts facts, IntFunction<Facts> upTo) {
        boolean drawsLater = facts.verb() == Facts.Verb.SEVERAL;
        for (SequenceCall call : calls) {
            Facts soFar = drawsLater ? upTo.apply(call.statementEnd()) : facts;
            String value = definesObject(soFar) ? null : standIn(call, soFar);
            if (value != null) {
                text.replace(call.start(), call.end(), call.returning(value));
            }
            // Reading every prefix of a long script would take quadratic time.
            drawsLater &= call.statementEnd() < LONGEST_PREFIX;
        }
    }

    boolean hasUnread() {
        return !traces.sequences().isEmpty() || traces.has(Effect.DRAWS_UNNAMED_SEQUENCES);
    }

    /** Reads what was drawn. It may be sent right behind the message that is expected to end the transaction. */
    void readAfterTransaction() {
        List<Long> drawn = traces.sequences().stream().sorted().toList();
        boolean plain = !traces.has(Effect.DRAWS_UNNAMED_SEQUENCES) && server.drawsAreReliable() && !plainReadFailed;
        boolean keep = involvesCache(drawn);
        Answer answer = new Answer(done -> onRead(done, drawn, plain, keep));
        if (plain) {
            wire.asideKept(
                    drawn.stream()
                            .map(sequence -> ", pg_catalog.currval('%d')".formatted(sequence))
                            .collect(Collectors.joining("", "SELECT pg_catalog.lastval()", "")),
                    answer);
        } else {
            wire.aside(traces.has(Effect.DRAWS_UNNAMED_SEQUENCES) ? READ_ALL : carefulRead(drawn), answer);
        }
        if (!keep) {
            wire.asideKept(DISCARD, answer);
        }
        wire.connection.sync(answer);
        wire.drain();
    }

    /** The client itself has had the server forget its values. */
    void onDiscarded() {
        session.sequenceValues().clear();
        session.setLastSequence(NONE);
        server.values().clear();
        holdsOthers = false;
        if (traces.awaitsOutcome()) {
            traces.onSequencesRead(); // The relay's own PREPARE is all that follows, so there is nothing left to read.
        }
    }

    private void onRead(Answer answer, List<Long> drawn, boolean plain, boolean kept) {
        if (wire.connection.replies().status() != PgProtocol.IDLE) {
            return; // The transaction failed short of its end, and is still open.
        }
        if (answer.error() != null) {
            if (plain) {
                plainReadFailed = true;
                server.onRead(false);
            } else {
                traces.onSequencesRead();
                traces.setOpaque("its sequence values could not be read");
            }
            return;
        }
        Map<Long, Long> values = plain ? fromRow(answer.rows().get(0), drawn) : readNotices(answer.notices());
        server.onRead(values.keySet().containsAll(drawn));
        adopt(values);
        if (!kept) {
            server.values().clear();
        }
        traces.onSequencesRead();
        plainReadFailed = false;
    }

    private void readInTransaction() {
        List<String> notices = new ArrayList<>();

        Reply collector = (type, message) -> {
            if (type == PgProtocol.NOTICE) {
                notices.add(PgErrors.read(message).getMessage());
            } else if (type == PgProtocol.COMMAND_COMPLETE) {
                adopt(readNotices(notices));
                upToDate = true;
            }
            wire.ahead.onMessage(type, message);
        };
        // A call for any other sequence is left to the server, so only the values that could stand in must be fresh.
        Set<Long> wanted = new HashSet<>(traces.sequences());
        if (mayHaveDrawnAny()) {
            wanted.addAll(session.sequenceValues().keySet());
            wanted.remove(LAST);
        }
        wire.aside(carefulRead(wanted), collector);
    }

    private boolean isUpToDate() {
        return upToDate || (traces.sequences().isEmpty() && !mayHaveDrawnAny());
    }

    private boolean callsLastval(Facts facts, String sql) {
        return !definesObject(facts)
                && !facts.has(Effect.NAMES_STATEMENTS)
                && SequenceCall.find(sql, session.context().rules()).stream().anyMatch(SequenceCall::lastval);
    }

    private boolean mayHaveDrawnAny() {
        return traces.has(Effect.DRAWS_UNNAMED_SEQUENCES)
                || traces.isInDoubt()
                || mayHaveTemporary
                || !traces.opaqueReason().isEmpty();
    }

    /** A value that the connection had before may be this client's again, or another's; then the client has none. */
    private void adopt(Map<Long, Long> values) {
        Long last = values.remove(LAST);
        values.forEach((sequence, value) -> {
            if (!value.equals(server.values().put(sequence, value))) {
                session.sequenceValues().put(sequence, value);
                if (value.equals(last)) {
                    session.setLastSequence(sequence);
                }
            } else if (traces.sequences().contains(sequence)
                    && !value.equals(session.sequenceValues().get(sequence))) {
                session.sequenceValues().remove(sequence);
                session.setLastSequence(NONE);
            }
        });
        if (last != null && !holdsOthers && !last.equals(session.lastSequenceValue())) {
            // Its sequence gave the same value as before, or is one that wasn't read.
            session.sequenceValues().put(LAST, last);
            session.setLastSequence(LAST);
        } else if (last != null && holdsOthers && !values.containsValue(last) && mayHaveDrawnAny()) {
            session.setLastSequence(NONE); // It may be the client's, or not.
        }
    }

    private boolean hasValues() {
        return !session.sequenceValues().isEmpty();
    }

    private @Nullable String standIn(SequenceCall call, Facts facts) {
        if (call.lastval()) {
            return knowsLastValue(facts) ? int8(session.lastSequenceValue()) : null;
        }
        String cases = session.sequenceValues().entrySet().stream()
                .filter(value -> !facts.sequences().contains(value.getKey()))
                .map(value -> " WHEN '%d' THEN %s".formatted(value.getKey(), int8(value.getValue())))
                .collect(Collectors.joining());
        String sequence = "(" + call.argument() + ")::pg_catalog.regclass";
        return cases.isEmpty() || facts.has(Effect.DRAWS_UNNAMED_SEQUENCES)
                ? null
                : "CASE %s::pg_catalog.oid%s ELSE pg_catalog.currval(%s) END".formatted(sequence, cases, sequence);
    }

    private boolean knowsLastValue(Facts facts) {
        return session.lastSequenceValue() != null
                && facts.sequences().isEmpty()
                && !facts.has(Effect.DRAWS_UNNAMED_SEQUENCES);
    }

    private boolean isAnsweredHere(Facts facts, String sql) {
        return knowsLastValue(facts)
                && !definesObject(facts)
                && !facts.has(Effect.NAMES_STATEMENTS)
                && SequenceCall.find(sql, session.context().rules()).stream().allMatch(SequenceCall::lastval);
    }

    /** A call in a default, view or function must stay a call. */
    private static boolean definesObject(Facts facts) {
        return facts.has(Effect.CHANGES_CATALOG) || facts.has(Effect.TEMPORARY_OBJECTS);
    }

    private boolean involvesCache(List<Long> drawn) {
        PgCatalog known = monitor.classifier().catalog();
        return drawn.stream().anyMatch(known::isCachedSequence)
                || server.values().keySet().stream().anyMatch(known::isCachedSequence);
    }

    private static String carefulRead(Collection<Long> sequences) {
        return CAREFUL_READ.formatted(
                sequences.stream().map(id -> ", ('" + id + "')").collect(Collectors.joining()), false);
    }

    private static Map<Long, Long> fromRow(String[] row, List<Long> drawn) {
        Map<Long, Long> values = new HashMap<>();
        for (int column = 0; column < row.length; column++) {
            values.put(column == 0 ? LAST : drawn.get(column - 1), Long.valueOf(row[column]));
        }
        return values;
    }

    /** Where a value can't be seen, the one that it had before is forgotten, since it may be stale. */
    private Map<Long, Long> readNotices(List<String> notices) {
        Map<Long, Long> values = new HashMap<>();
        for (String notice : notices) {
            Matcher report = REPORT.matcher(notice);
            if (!report.matches()) {
                continue;
            }
            long sequence = Long.parseLong(report.group(1));
            if (!report.group(2).equals("denied")) {
                values.put(sequence, Long.valueOf(report.group(2)));
            } else if (sequence == LAST) {
                session.setLastSequence(NONE);
            } else {
                session.sequenceValues().remove(sequence);
            }
        }
        return values;
    }

    private static String int8(@Nullable Long value) {
        return "'" + value + "'::pg_catalog.int8";
    }
}
