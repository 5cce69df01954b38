package sqlrelay.federation;

/** A query on its way. Call it on the client's event loop. */
public interface Running {
    /** Lets rows flow again after the sink asked for a pause. */
    void resume();

    /** Stops every part. The sink's end comes, with SQLSTATE 57014, once all the sessions are idle. */
    void cancel();

    /** Stops every part without another call to the sink, because the client has gone. */
    void abandon();
}
