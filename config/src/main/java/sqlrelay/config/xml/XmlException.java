package sqlrelay.config.xml;

/** Text that is not well-formed XML. The message quotes no attribute's value. */
public final class XmlException extends Exception {
    private static final long serialVersionUID = 1L;

    private final int line;
    private final int column;

    XmlException(String message, int line, int column) {
        super(message);
        this.line = line;
        this.column = column;
    }

    /** From 1, or 0 when the fault has no place. */
    public int line() {
        return line;
    }

    public int column() {
        return column;
    }
}
