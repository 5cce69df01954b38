package sqlrelay.testkit;

/** A scratch server whose process a test can freeze, kill and start again. */
public interface DatabaseServer extends AutoCloseable {
    int port();

    TestDatabase createDatabase();

    void stop();

    void freeze();

    void thaw();

    void killHard();

    void resume();

    @Override
    void close();
}
