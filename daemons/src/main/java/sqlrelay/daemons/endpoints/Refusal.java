package sqlrelay.daemons.endpoints;

import sqlrelay.config.control.Table;

/** Ends a request with an HTTP status. Its message is for the client. */
public final class Refusal extends RuntimeException {
    private static final long serialVersionUID = 1L;
    private static final int LONGEST_NAME = 64;

    private final int status;
    private final String message;
    private final boolean restsOnCatalog;

    public Refusal(int status, String message) {
        this(status, message, false);
    }

    private Refusal(int status, String message, boolean restsOnCatalog) {
        super(message, null, false, false);
        this.status = status;
        this.message = message;
        this.restsOnCatalog = restsOnCatalog;
    }

    /** A refusal that follows from what is known of a table, which DDL may have changed. */
    public static Refusal byCatalog(int status, String message) {
        return new Refusal(status, message, true);
    }

    public static Refusal noData() {
        return new Refusal(404, "No data could be found.");
    }

    /** A name from the client, fit to be repeated. */
    public static String quoted(String name) {
        return '"'
                + Table.printable(name.length() > LONGEST_NAME ? name.substring(0, LONGEST_NAME) + "..." : name)
                + '"';
    }

    public int status() {
        return status;
    }

    @Override
    public String getMessage() {
        return message;
    }

    public boolean restsOnCatalog() {
        return restsOnCatalog;
    }
}
