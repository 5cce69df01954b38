package sqlrelay.daemons.mywire;

import org.jspecify.annotations.Nullable;

/** What LAST_INSERT_ID() answers in one session, as far as the relay knows without asking a server. */
public final class InsertId {
    private long saved;
    private boolean isStale;

    /** Kept apart, since the answer to an earlier reading may still come. */
    private @Nullable Long given;

    /** Null if only the session's connection can tell. */
    public @Nullable Long current() {
        if (given != null) {
            return given;
        }
        return isStale ? null : saved;
    }

    /** Takes effect with the session's next statement. */
    public void give(long id) {
        given = id;
    }

    /** The session's next statement is being sent. Tells whether the server's value has been overruled. */
    public boolean takeGiven() {
        if (given == null) {
            return false;
        }
        save(given);
        given = null;
        return true;
    }

    public long saved() {
        return saved;
    }

    public void save(long id) {
        saved = id;
        isStale = false;
    }

    public void reset() {
        given = null;
        save(0);
    }

    public void onChangedOnServer() {
        isStale = true;
    }
}
