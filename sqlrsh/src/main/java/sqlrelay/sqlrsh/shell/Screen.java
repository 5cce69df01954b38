package sqlrelay.sqlrsh.shell;

/** The terminal at which a person sits. Scripts have none. */
public interface Screen {
    /** In cells, or 0 if unknown. */
    int width();

    int height();

    boolean hasColour();

    boolean confirm(String question);

    /** Offers this text for editing at the next prompt. */
    void offer(String text);

    void useViKeys(boolean wanted);

    /** Says that tables may have come or gone. */
    void onSchemaChange();
}
