package sqlrelay.relayctl;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.Set;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import sqlrelay.config.control.PidFile;

@Command(
        name = "killsqlr",
        description = {
            "Stop all of this user's relays and the cache manager, even if they hang.",
            "It sends SIGTERM, and SIGKILL after the timeout, to the processes that hold the locks on the pid files in"
                    + " the state directory. It never picks a process by name or from a stale pid file."
        })
final class KillSqlrCommand extends OriginalCommand {
    private static final Duration KILL_TIME = Duration.ofSeconds(5);

    @Mixin
    Timeout timeout = new Timeout();

    @Override
    public Integer call() throws IOException {
        long deadline = System.nanoTime() + timeout.get().toNanos();
        Set<ProcessHandle> processes = new LinkedHashSet<>();
        for (Path file : state().list(".pid")) {
            if (Owner.owns(file)) {
                PidFile.holder(file).ifPresent(pid -> ProcessHandle.of(pid).ifPresent(processes::add));
            }
        }
        if (processes.isEmpty()) {
            out().println("nothing of this user's is running");
        }
        processes.forEach(ProcessHandle::destroy);
        int status = 0;
        for (ProcessHandle process : processes) {
            if (Background.awaitEnd(process, Duration.ofNanos(deadline - System.nanoTime()))) {
                out().println("stopped pid " + process.pid());
            } else if (process.destroyForcibly() && Background.awaitEnd(process, KILL_TIME)) {
                out().println("killed pid " + process.pid() + ", which did not stop in time");
            } else {
                err().println("pid " + process.pid() + " survived SIGKILL");
                status = 1;
            }
        }
        return status;
    }
}
