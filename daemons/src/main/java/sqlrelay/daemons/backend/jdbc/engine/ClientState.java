package sqlrelay.daemons.backend.jdbc.engine;

import java.util.List;

/** What one client's statements have left behind that follows it from connection to connection. */
public final class ClientState {
    record Diagnostic(String level, int code, String message) {}

    long lastInsertId;
    long rowCount;
    long totalChanges;
    long foundRows;
    List<Diagnostic> diagnostics = List.of();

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
