package sqlrelay.daemons.classify.postgres;

/**
 * An object's name as a statement gives it.
 *
 * @param schema empty if the name is looked up on the search path
 */
record Name(String schema, String name) {
    /** Stands for any identifier at all, where dynamic SQL leaves a hole. No view of bytes holds it. */
    static final String ANY = "\uffff";

    static Name bare(String name) {
        return new Name("", name);
    }

    boolean mayBeIn(String candidate) {
        return schema.isEmpty() || schema.equals(ANY) || schema.equals(candidate);
    }

    boolean mayBeBuiltIn() {
        return mayBeIn("pg_catalog");
    }
}
