package sqlrelay.tui.editor;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import sqlrelay.config.ConfigFiles;
import sqlrelay.config.Problem;
import sqlrelay.config.control.ControlClient;
import sqlrelay.config.control.StateDirectory;
import sqlrelay.config.edit.ConfigDocument;
import sqlrelay.config.edit.ConfigFile;
import sqlrelay.core.RelayError;
import sqlrelay.tui.RunningRelays;
import sqlrelay.tui.kit.Dialog;
import sqlrelay.tui.kit.Line;
import sqlrelay.tui.kit.Style;
import sqlrelay.tui.kit.Ui;

/**
 * One attempt to save: settle any change on disk, review, write, offer a reload.
 *
 * @param adopt makes a document the draft, as an edit that can be undone
 * @param afterwards runs once the file is saved and the question of a reload is settled
 */
record Saving(
        Ui ui,
        Draft draft,
        StateDirectory state,
        Consumer<ConfigDocument> adopt,
        Consumer<Line> status,
        Runnable afterwards) {
    void start() {
        ConfigFile onDisk;
        try {
            onDisk = ConfigFile.open(path());
        } catch (RelayError e) {
            ui.showError("The file on disk can't be read now; nothing was saved", e);
            return;
        }
        if (onDisk.exists()
                && !onDisk.document().text().equals(draft.file().document().text())) {
            settleChangeOnDisk(onDisk);
        } else {
            draft.rebase(onDisk);
            review();
        }
    }

    private void settleChangeOnDisk(ConfigFile onDisk) {
        ConfigDocument base = draft.file().document();
        Optional<ConfigDocument> merged = Changes.merge(base, draft.document(), onDisk.document());
        List<Line> lines = new ArrayList<>();
        lines.add(Line.of(
                merged.isPresent()
                        ? "Someone else has made these changes:"
                        : "Someone else has made these changes, on lines that you changed too:"));
        lines.addAll(Changes.diff(base, onDisk.document()));
        Dialog dialog = new Dialog(ui, "The file has changed on disk", lines);
        merged.ifPresent(both -> dialog.answer("m", "merge both", () -> continueWith(onDisk, both)));
        dialog.answer("o", "overwrite theirs", () -> continueWith(onDisk, draft.document()))
                .answer("l", "load theirs", () -> continueWith(onDisk, onDisk.document()))
                .closedBy("cancel")
                .open();
    }

    private void continueWith(ConfigFile onDisk, ConfigDocument document) {
        draft.rebase(onDisk);
        adopt.accept(document);
        review();
    }

    private void review() {
        if (!draft.isUnsaved()) {
            status.accept(Line.of("Nothing to save."));
            return;
        }
        ConfigFile file = draft.file();
        List<Problem> newErrors = file.newErrors(draft.document());
        List<Line> lines = new ArrayList<>();
        for (Problem fault : draft.faultsIn(draft.document().root())) {
            lines.add(Editor.describe(fault, "line " + fault.place().line() + ": "));
        }
        if (!lines.isEmpty()) {
            lines.add(Line.EMPTY);
        }
        lines.addAll(file.exists() ? Changes.diff(file.document(), draft.document()) : Changes.whole(draft.document()));
        Dialog dialog = new Dialog(
                ui, newErrors.isEmpty() ? "Save " + path().getFileName() + "?" : "These changes bring errors", lines);
        // A password's file or variable may be missing here and present where the relay runs.
        (newErrors.isEmpty()
                        ? dialog.answer("y Enter", "save", this::write)
                        : dialog.answer("!", "save anyway", this::write))
                .closedBy("keep editing")
                .open();
    }

    private void write() {
        boolean existed = draft.file().exists();
        Optional<ConfigFile> saved;
        try {
            saved = draft.file().save(draft.document());
        } catch (RelayError e) {
            ui.showError("Nothing was saved", e);
            return;
        }
        if (saved.isEmpty()) {
            start();
            return;
        }
        draft.rebase(saved.get());
        status.accept(new Line(
                existed
                        ? "Saved; the old file is kept as " + path().getFileName() + ".bak."
                        : "Saved. Start it with: " + ConfigFiles.startCommand(path()),
                Style.GOOD));
        Path path = path();
        ui.inBackground(
                () -> RunningRelays.reading(state, path),
                this::offerReload,
                error -> ui.showError("Saved, but not reloaded", error));
    }

    private void offerReload(List<ControlClient.Found> relays) {
        if (relays.isEmpty()) {
            afterwards.run();
            return;
        }
        new Dialog(
                        ui,
                        "Saved. Reload the running relay?",
                        List.of(Line.of("A relay is running from this file. Its clients stay connected.")))
                .answer(
                        "y",
                        "reload",
                        () -> ui.inBackground(
                                () -> RunningRelays.reload(relays),
                                notes -> {
                                    status.accept(
                                            new Line("Saved and reloaded: " + String.join("; ", notes), Style.GOOD));
                                    afterwards.run();
                                },
                                error -> ui.showError("Saved, but the relay keeps its old settings", error)))
                .answer("n Esc Ctrl-C", "not now", afterwards)
                .open();
    }

    private Path path() {
        return draft.file().path();
    }
}
