package sqlrelay.tui.editor;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import sqlrelay.config.InstanceConfig;
import sqlrelay.config.LoadResult;
import sqlrelay.config.Problem;
import sqlrelay.config.edit.ConfigDocument;
import sqlrelay.config.edit.ConfigFile;
import sqlrelay.config.edit.Node;

/** The file being edited: its present text, what the loader says of it, and the way back. */
final class Draft {
    private static final int UNDO_STEPS = 200;

    /** A text, and the element at which the user was when it was left. */
    private record Version(ConfigDocument document, Node at) {}

    private final Deque<Version> undone = new ArrayDeque<>();
    private final Deque<Version> earlier = new ArrayDeque<>();
    private ConfigFile file;
    private ConfigDocument document;
    private LoadResult loaded;
    private List<Problem> faults;

    Draft(ConfigFile file) {
        this.file = file;
        show(file.document());
    }

    ConfigFile file() {
        return file;
    }

    /** Takes this for what is now on disk. */
    void rebase(ConfigFile onDisk) {
        file = onDisk;
    }

    ConfigDocument document() {
        return document;
    }

    boolean isUnsaved() {
        return !document.text().equals(file.document().text());
    }

    void change(ConfigDocument edited, Node at) {
        if (!edited.text().equals(document.text())) {
            earlier.push(new Version(document, at));
            if (earlier.size() > UNDO_STEPS) {
                earlier.removeLast();
            }
            undone.clear();
            show(edited);
        }
    }

    /** Takes back the last change, and says where it was. */
    Optional<Node> undo() {
        return travel(earlier, undone);
    }

    Optional<Node> redo() {
        return travel(undone, earlier);
    }

    LoadResult loaded() {
        return loaded;
    }

    Optional<InstanceConfig> instanceOf(Node node) {
        return loaded.config().instance(node.instance().name());
    }

    /** The errors and warnings in an element and all that it holds, errors first. */
    List<Problem> faultsIn(Node node) {
        return faults.stream()
                .filter(fault -> offset(fault) >= node.xml().start()
                        && offset(fault) < node.xml().end())
                .toList();
    }

    int offset(Problem problem) {
        return problem.place().line() == 0
                ? 0
                : document.xml().offset(problem.place().line(), problem.place().column());
    }

    private Optional<Node> travel(Deque<Version> from, Deque<Version> to) {
        if (from.isEmpty()) {
            return Optional.empty();
        }
        Version version = from.pop();
        to.push(new Version(document, version.at));
        show(version.document);
        return Optional.of(version.at);
    }

    private void show(ConfigDocument shown) {
        document = shown;
        loaded = file.check(shown);
        faults = Stream.concat(loaded.errors().stream(), loaded.warnings().stream())
                .toList();
    }
}
