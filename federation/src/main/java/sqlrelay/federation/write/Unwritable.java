package sqlrelay.federation.write;

/** Part of a plan has no form, with PostgreSQL's meaning, in the dialect at hand. */
final class Unwritable extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Unwritable() {
        super(null, null, false, false);
    }

    static void unless(boolean isWritable) {
        if (!isWritable) {
            throw new Unwritable();
        }
    }
}
