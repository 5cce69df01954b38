package sqlrelay.relayctl;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import sqlrelay.testkit.Command;

/** The commands of one bin/ folder, run from a scratch folder with a state directory of their own. */
record Installation(Path bin, Path folder) implements AutoCloseable {
    static final Path CHECKOUT = Path.of(System.getProperty("sqlrelay.checkout"));

    Path state() {
        return folder.resolve("state");
    }

    /** The line is split at its spaces. */
    Command command(String line, Object... more) {
        List<Object> words = new ArrayList<>(List.of(line.split(" ")));
        words.set(0, bin.resolve(words.get(0).toString()));
        words.addAll(List.of(more));
        return Command.of(words).in(folder).env("SQLRELAY_STATE_DIR", state().toString());
    }

    @Override
    public void close() {
        command("killsqlr --timeout 2").output();
    }
}
