package sqlrelay.testkit;

/** A test database that needs no more than its addresses. */
record ScratchDatabase(String dbase, String connectString, String jdbcUrl, String user, String password)
        implements TestDatabase {
    /** Adds the login to the connect string's other keys. */
    static ScratchDatabase of(String dbase, String keys, String jdbcUrl, String user, String password) {
        return new ScratchDatabase(dbase, keys + ";user=" + user + ";password=" + password, jdbcUrl, user, password);
    }
}
