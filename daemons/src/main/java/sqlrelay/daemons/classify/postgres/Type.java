package sqlrelay.daemons.classify.postgres;

/**
 * A user's type. Each part is 0 if it has none.
 *
 * @param base the type under a domain
 * @param element that of an array's elements or a range's bounds
 * @param relation the relation whose rows it describes
 */
record Type(long oid, long base, long element, long relation) {
    void addTo(Code code, Use use) {
        if (use == Use.COERCE) {
            code.link(Use.HOLD, oid);
            linkInner(code, Use.COERCE_COLUMNS, use);
        } else if (use == Use.HOLD) {
            linkInner(code, Use.HOLD_COLUMNS, use);
        }
    }

    private void linkInner(Code code, Use ofColumns, Use ofType) {
        if (relation != 0) {
            code.link(ofColumns, relation);
        } else {
            code.link(ofType, base != 0 ? base : element);
        }
    }
}
