package sqlrelay.testkit;

import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;

/** Work that a test does not wait for yet. */
public final class Tasks {
    private Tasks() {}

    /** On a thread of its own, since the work usually blocks. */
    public static <T> Future<T> meanwhile(Callable<T> work) {
        FutureTask<T> task = new FutureTask<>(work);
        new Thread(task).start();
        return task;
    }
}
