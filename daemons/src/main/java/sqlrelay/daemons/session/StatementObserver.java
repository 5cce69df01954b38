package sqlrelay.daemons.session;

/** Told of each finished request, on the client's event loop. It is on the fast path, so it must be cheap. */
public interface StatementObserver {
    /**
     * Records one request.
     *
     * @param fingerprint the SQL without literal values; repeats are usually the same String instance
     * @param elapsedNanos from the request's arrival to its end, waiting included
     * @param endedTransaction whether the session is outside a transaction now
     */
    void onStatement(Client client, String fingerprint, long elapsedNanos, boolean failed, boolean endedTransaction);
}
