package sqlrelay.daemons.backend.jdbc.engine;

/** What one client's statements have left behind that follows it from connection to connection. */
public final class ClientState {
    long lastInsertId;
    long rowCount;
    long totalChanges;

    private String pinReason = "";

    /** Why the client has left state that cannot follow it, or empty. Such a connection is never used again. */
    public String pinReason() {
        return pinReason;
    }

    public boolean isPinned() {
        return !pinReason.isEmpty();
    }

    /** Keeps the first reason. An empty one pins nothing. */
    public void pin(String reason) {
        if (!isPinned()) {
            pinReason = reason;
        }
    }
}
