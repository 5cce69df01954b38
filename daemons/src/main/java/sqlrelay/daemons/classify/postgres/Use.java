package sqlrelay.daemons.classify.postgres;

/** A way in which a statement can involve a catalog object; each runs different code. */
enum Use {
    READ(Space.RELATIONS),
    INSERT(Space.RELATIONS),
    UPDATE(Space.RELATIONS),
    DELETE(Space.RELATIONS),
    TRUNCATE(Space.RELATIONS),
    /** Receives a row that an update moved from another partition. */
    MOVE_IN(Space.RELATIONS),
    /** Evaluates the columns' defaults. */
    DEFAULTS(Space.RELATIONS),
    REFRESH(Space.RELATIONS),
    COERCE_COLUMNS(Space.RELATIONS),
    HOLD_COLUMNS(Space.RELATIONS),
    /** Calls nextval or setval. */
    DRAW(Space.RELATIONS),
    /** Calls currval, out of the client's sight. */
    PEEK(Space.RELATIONS),
    CALL(Space.FUNCTIONS),
    /** Writes {@code value.name}, which may call a function of one argument. */
    FIELD(Space.UNARY_FUNCTIONS),
    /** Runs a function as the implementation of an operator, a cast or an aggregate. */
    APPLY(Space.OPERATORS),
    /** Passes values to and from a function, and runs the parts of an aggregate. */
    SIGNATURE(Space.NONE),
    /** Makes a value of a type, which runs a domain's checks. */
    COERCE(Space.TYPES),
    /** Has a value of a type, which may be cast unseen. */
    HOLD(Space.TYPES),
    TYPE_DEFAULT(Space.TYPES),
    /** Fires the event triggers. */
    DEFINE(Space.NONE),
    /** Evaluates an expression, which may use the casts that users made between built-in types. */
    EVALUATE(Space.NONE);

    /** Where a name is looked up. An operator's name leads to its function. */
    enum Space {
        RELATIONS,
        FUNCTIONS,
        UNARY_FUNCTIONS,
        OPERATORS,
        TYPES,
        NONE
    }

    private final Space space;

    Use(Space space) {
        this.space = space;
    }

    Space space() {
        return space;
    }
}
