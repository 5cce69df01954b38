package sqlrelay.daemons.classify.postgres;

/**
 * Where SQL that is being read stands, and the code that collects what is found.
 *
 * @param depth how many string literals it is inside
 */
record Context(Code code, Place place, int depth) {
    enum Place {
        /** The client's own text. */
        TEXT,
        /** The statement in the client's PREPARE, whose placeholders are not the client's bound values. */
        PREPARED,
        /** A body or a definition, out of the relay's reach when it runs. */
        BODY,
        /** A body in which SELECT INTO assigns variables. */
        PLPGSQL
    }

    static Context body(Code code) {
        return new Context(code, Place.BODY, 0);
    }

    Context at(Place other) {
        return new Context(code, other, depth);
    }

    boolean isHidden() {
        return place == Place.BODY || place == Place.PLPGSQL;
    }
}
