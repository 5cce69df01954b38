package sqlrelay.daemons.frontend.http;

/** Takes the parts of an answer that is too long to be held. */
interface Outlet {
    /** False for HEAD. */
    boolean wantsBody();

    /** Sends and empties the reply's body. False if nothing more should come until {@code resume} is run. */
    boolean sendPart(Reply reply, Runnable resume);
}
