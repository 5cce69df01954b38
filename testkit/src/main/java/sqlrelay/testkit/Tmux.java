package sqlrelay.testkit;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A real terminal with {@code sh} in it, on a tmux server of its own. */
public final class Tmux implements AutoCloseable {
    private final Path folder;
    private final Map<String, String> environment;

    public Tmux(Path folder, Map<String, String> environment, int width, int height) {
        this.folder = folder;
        this.environment = environment;
        run(
                "start-server",
                ";",
                "set",
                "-g",
                "status",
                "off",
                ";",
                "new-session",
                "-d",
                "-x",
                width,
                "-y",
                height,
                "sh");
    }

    /** Types the text as it is. */
    public Tmux type(String text) {
        run("send-keys", "-l", "--", text.endsWith(";") ? text.substring(0, text.length() - 1) + "\\;" : text);
        return this;
    }

    public Tmux enter(String line) {
        return type(line + "\r");
    }

    /** Presses keys by tmux's names, such as {@code C-c}. */
    public Tmux keys(String... names) {
        for (String name : names) {
            run("send-keys", name);
        }
        return this;
    }

    /** What the terminal shows, without the empty lines below. */
    public String screen() {
        return run("capture-pane", "-p", "-J").replaceAll("(?m) +$", "").stripTrailing();
    }

    public Tmux await(String text) {
        Await.until("the screen shows " + text, () -> check(screen().contains(text)));
        return this;
    }

    /** Waits until this is the last thing on the screen. */
    public Tmux awaitEnd(String text) {
        Await.until("the screen ends with " + text, () -> check(screen().endsWith(text)));
        return this;
    }

    /** Runs any tmux command, and gives its output. */
    public String run(Object... arguments) {
        List<Object> words = new ArrayList<>(List.of("tmux", "-u", "-f", "/dev/null", "-S", folder.resolve("tmux")));
        words.addAll(List.of(arguments));
        return Command.of(words).in(folder).env(environment).output();
    }

    @Override
    public void close() {
        run("kill-server");
    }

    private boolean check(boolean shown) {
        if (!shown) {
            throw new IllegalStateException("it shows\n" + screen());
        }
        return true;
    }
}
