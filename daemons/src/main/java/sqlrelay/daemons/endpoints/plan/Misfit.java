package sqlrelay.daemons.endpoints.plan;

/** A value is malformed, or too much for its field. The message goes on from the field's name. */
final class Misfit extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Misfit(String message) {
        super(message, null, false, false);
    }
}
