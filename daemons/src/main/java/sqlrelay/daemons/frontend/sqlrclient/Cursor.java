package sqlrelay.daemons.frontend.sqlrclient;

import static java.util.Objects.requireNonNull;

import java.util.Objects;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.core.sql.PlainReads;
import sqlrelay.daemons.session.SpooledResult;
import sqlrelay.daemons.session.SpooledResults;

/** What a client's cursor id stands for: its SQL, and its place in that SQL's results. */
final class Cursor {
    private final int id;
    private @Nullable String sql;
    private @Nullable Binding binding;
    private @Nullable SpooledResults results;
    private int index;

    /** The results from here on belong to other cursors. */
    private int end;

    private boolean wantsDescriptions;
    private boolean suspended;

    Cursor(int id) {
        this.id = id;
    }

    int id() {
        return id;
    }

    @Nullable
    String sql() {
        return sql;
    }

    void setSql(@Nullable String next) {
        if (!Objects.equals(next, sql)) {
            sql = next;
            binding = null;
        }
    }

    /** The match of the SQL's placeholders to these binds, which is kept for as long as their names stay the same. */
    Binding bind(Message.Binds binds, Profile profile, LexicalRules rules) {
        Binding known = binding;
        if (known == null || !known.fits(binds)) {
            binding = null;
            known = new Binding(requireNonNull(sql), binds, profile, rules);
            binding = known;
        }
        return known;
    }

    /** That of the latest run. */
    Binding binding() {
        return requireNonNull(binding);
    }

    /** The error with its position in the SQL as the client wrote it. */
    RelayError locate(RelayError error) {
        return binding == null ? error : binding.locate(error);
    }

    void open(SpooledResults opened, boolean withDescriptions) {
        results = opened;
        index = 0;
        end = Integer.MAX_VALUE;
        wantsDescriptions = withDescriptions;
    }

    /** Gives the last of its results, which must all have arrived, to a bind cursor. */
    void giveLastResultTo(Cursor other) {
        end = Math.min(end, results().resultCount()) - 1;
        other.results = results;
        other.index = end;
        other.end = end + 1;
    }

    boolean isOpen() {
        return results != null;
    }

    SpooledResults results() {
        return requireNonNull(results);
    }

    /** The current result, or null if it has not begun. */
    @Nullable
    SpooledResult result() {
        return results().result(index);
    }

    int resultsLeft() {
        return Math.min(end, results().resultCount()) - index;
    }

    boolean hasNextResult() {
        return resultsLeft() > 1;
    }

    void toNextResult() {
        requireNonNull(result()).discard();
        index++;
    }

    boolean wantsDescriptions() {
        return wantsDescriptions;
    }

    void setWantsDescriptions(boolean wanted) {
        wantsDescriptions = wanted;
    }

    boolean isSuspended() {
        return suspended;
    }

    void setSuspended(boolean suspend) {
        suspended = suspend;
    }

    /** Drops the unread rows, and keeps the SQL. */
    void close(SessionAccess access, LexicalRules rules) {
        SpooledResults closing = results;
        results = null;
        suspended = false;
        if (closing == null) {
            return;
        }
        if (end == Integer.MAX_VALUE) {
            access.abandon(closing, !closing.hasEnded() && sql != null && PlainReads.isPlainRead(sql, rules));
        } else {
            for (int at = index; at < end; at++) {
                requireNonNull(closing.result(at)).discard();
            }
        }
    }
}
