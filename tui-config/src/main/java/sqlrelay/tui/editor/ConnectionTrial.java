package sqlrelay.tui.editor;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import sqlrelay.config.Elements;
import sqlrelay.config.InstanceConfig;
import sqlrelay.config.Problem;
import sqlrelay.config.ServerConfig;
import sqlrelay.config.edit.Node;
import sqlrelay.tui.kit.Dialog;
import sqlrelay.tui.kit.Line;
import sqlrelay.tui.kit.Style;
import sqlrelay.tui.kit.Ui;

/** Tries the draft's connect strings in the background. Its outcome never takes the keyboard from the user. */
final class ConnectionTrial {
    private final Ui ui;
    private final Draft draft;
    private final Function<InstanceConfig, List<String>> tester;
    private Optional<Line> progress = Optional.empty();
    private List<Line> failures = List.of();
    private String testedText = "";
    private int latest;

    ConnectionTrial(Ui ui, Draft draft, Function<InstanceConfig, List<String>> tester) {
        this.ui = ui;
        this.draft = draft;
        this.tester = tester;
    }

    /** A word for the title bar, until the draft changes. */
    Optional<Line> progress() {
        return progress.filter(any -> isCurrent());
    }

    List<Line> failures() {
        return isCurrent() ? failures : List.of();
    }

    /** Tests one connection, or for any other element all of its instance's. */
    void start(Node node) {
        boolean single = node.kind().equals(Elements.CONNECTION);
        Node subject = single ? node : node.instance();
        // The loader puts defaults in place of faulty values, so a test would try something else than was meant.
        List<Line> errors = draft.faultsIn(node.instance()).stream()
                .filter(fault -> fault.severity() == Problem.Severity.ERROR)
                .map(fault -> Editor.describe(fault, ""))
                .toList();
        if (!errors.isEmpty() || draft.instanceOf(node).isEmpty()) {
            new Dialog(ui, "Mend the instance's errors first", errors)
                    .closedBy("close")
                    .open();
            return;
        }
        InstanceConfig instance = draft.instanceOf(node).orElseThrow();
        List<ServerConfig> servers =
                single ? instance.servers().stream().skip(node.index()).limit(1).toList() : instance.servers();
        InstanceConfig tested = new InstanceConfig(
                instance.section(),
                instance.listeners(),
                instance.users(),
                instance.databaseLogins(),
                servers,
                instance.pool());
        int run = ++latest;
        testedText = draft.document().text();
        failures = List.of();
        progress = Optional.of(new Line("testing " + subject.name() + "…", Style.ACCENT));
        ui.inBackground(
                () -> tester.apply(tested),
                lines -> finish(run, subject, lines),
                error -> finish(run, subject, List.of(error.fullText())));
    }

    private void finish(int run, Node subject, List<String> lines) {
        if (run == latest) {
            failures =
                    lines.stream().map(line -> new Line("✗ " + line, Style.BAD)).toList();
            progress = Optional.of(
                    lines.isEmpty()
                            ? new Line("✓ " + subject.name() + " connects", Style.GOOD)
                            : new Line("✗ " + subject.name() + " fails", Style.BAD));
        }
    }

    private boolean isCurrent() {
        return testedText.equals(draft.document().text());
    }
}
