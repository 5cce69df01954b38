package sqlrelay.daemons.endpoints;

/** What answers at a location. */
public enum Handler {
    NONE("none"),
    DATA("ndb-cluster"),
    BATCH("ndb-exec-batch"),
    DUMP_FORMAT("ndb-dump-format"),
    STATUS("ndb-status"),
    OPENAPI("openapi");

    private final String spelling;

    Handler(String spelling) {
        this.spelling = spelling;
    }

    @Override
    public String toString() {
        return spelling;
    }
}
