package sqlrelay.daemons.replication;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.commit.CommitLog;
import sqlrelay.daemons.commit.Steps;
import sqlrelay.daemons.replication.engine.Engine;

/** What the relay stores on each copy: the roster and the commit decisions. */
record OwnTables(Engine engine) {
    /** Creates whatever is missing. */
    CompletableFuture<Void> setUp(Copy copy) {
        return commitLog("")
                .setUp(copy.id(), copy.maintenance())
                .thenCompose(logged -> copy.maintenance()
                        .run(engine.poll())
                        .thenAccept(rows -> {})
                        .exceptionallyCompose(missing -> Steps.each(engine.setUp(), copy.maintenance()::run)));
    }

    CommitLog commitLog(String group) {
        return new CommitLog(engine.commits(), "copy_commits", group);
    }

    /** The SQL that replaces a roster, unless another relay has done so first. */
    String replace(@Nullable Roster old, Roster next) {
        return old == null
                ? "INSERT INTO %s VALUES (1, '%s')".formatted(rosters(), next.line())
                : "UPDATE %s SET roster = '%s' WHERE roster = '%s'".formatted(rosters(), next.line(), old.line());
    }

    /** The SQL that gives a copy which is about to be admitted this roster, whatever it had. */
    List<String> overwrite(Roster next) {
        return List.of("DELETE FROM " + rosters(), replace(null, next));
    }

    private String rosters() {
        return engine.commits().table("copies");
    }
}
