package sqlrelay.daemons.endpoints.plan;

import sqlrelay.config.Place;

/** The endpoints file and the database disagree. It is for the operator, and never shown to a client. */
public final class Mismatch extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final transient Place place;
    private final String message;

    Mismatch(Place place, String message) {
        super(message, null, false, false);
        this.place = place;
        this.message = message;
    }

    public Place place() {
        return place;
    }

    @Override
    public String getMessage() {
        return message;
    }
}
