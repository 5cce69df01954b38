package sqlrelay.tui.editor;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import sqlrelay.config.Element;
import sqlrelay.config.Elements;
import sqlrelay.config.InstanceConfig;
import sqlrelay.config.Problem;
import sqlrelay.config.control.StateDirectory;
import sqlrelay.config.edit.ConfigDocument;
import sqlrelay.config.edit.ConfigFile;
import sqlrelay.config.edit.Field;
import sqlrelay.config.edit.Node;
import sqlrelay.config.edit.SettingField;
import sqlrelay.tui.kit.Action;
import sqlrelay.tui.kit.Canvas;
import sqlrelay.tui.kit.Choices;
import sqlrelay.tui.kit.Dialog;
import sqlrelay.tui.kit.Layer;
import sqlrelay.tui.kit.Line;
import sqlrelay.tui.kit.Menu;
import sqlrelay.tui.kit.Style;
import sqlrelay.tui.kit.Ui;

/** The screen of {@code relayctl config}: a tree, a form and a help pane, and the keys that change the draft. */
public final class Editor implements Layer {
    private static final int HELP_HEIGHT = 5;

    private final Ui ui;
    private final Draft draft;
    private final Tree tree;
    private final Form form;
    private final StateDirectory state;
    private final ConnectionTrial trial;
    private boolean inForm;
    private @Nullable Entry entry;
    private Line status = Line.EMPTY;

    private Editor(Ui ui, ConfigFile file, StateDirectory state, Function<InstanceConfig, List<String>> tester) {
        this.ui = ui;
        this.draft = new Draft(file);
        this.tree = new Tree(draft);
        this.form = new Form(draft);
        this.state = state;
        this.trial = new ConnectionTrial(ui, draft, tester);
    }

    /** Shows the editor. {@code tester} connects to an instance's servers, and returns a line for each that fails; it may block */
    public static void open(
            Ui ui, ConfigFile file, StateDirectory state, Function<InstanceConfig, List<String>> tester) {
        Editor editor = new Editor(ui, file, state, tester);
        ui.open(editor);
        if (file.document().root().children().isEmpty()) {
            editor.runWizard("Set up SQL Relay", Question.newInstance(file.document()), () -> editor.save(() -> {}));
        }
    }

    @Override
    public List<Action> actions() {
        if (entry != null) {
            return List.of(
                    new Action("Enter Tab", "accept", this::accept),
                    new Action("Esc Ctrl-C", "cancel", () -> entry = null));
        }
        List<Action> actions = new ArrayList<>(inForm ? formActions() : treeActions());
        actions.addAll(List.of(
                new Action("s Ctrl-S", "save", "Review the changes and save them", () -> save(() -> {})),
                new Action("u Ctrl-Z", "undo", "Undo", () -> travel(draft.undo(), "Undone.", "Nothing to undo.")),
                new Action("U Ctrl-Y", "", "Redo", () -> travel(draft.redo(), "Redone.", "Nothing to redo.")),
                new Action("t", "test", "Test the connection, or all of the instance's", onNode(trial::start)),
                new Action("e", "", "List the errors and warnings", this::listFaults),
                new Action("?", "keys", "This list", () -> ui.showHelp(actions())),
                new Action("q Ctrl-C", "quit", "Quit", this::quit)));
        return actions.stream()
                .map(action -> new Action(action.keys(), action.label(), action.help(), () -> {
                    status = Line.EMPTY;
                    action.effect().run();
                }))
                .toList();
    }

    private List<Action> treeActions() {
        return List.of(
                new Action("Enter Tab", "edit", "Go to the element's settings", onNode(node -> inForm = true)),
                new Action("a", "add", "Add an instance, listener, user, connection...", this::add),
                new Action("c", "copy", "Copy the element", onNode(this::copy)),
                new Action("r", "", "Rename the element", onNode(this::rename)),
                new Action("d Del", "delete", "Delete the element", onNode(this::delete)),
                new Action("/", "find", "Find by name or value; Esc shows all again", () -> tree.search(ui)),
                new Action("Esc", "", "End the search", tree::endSearch),
                new Action("Right", "", "Open an instance", onNode(node -> inForm = !tree.expand())),
                new Action("Left", "", "Close an instance", tree::collapse));
    }

    private List<Action> formActions() {
        return List.of(
                new Action("Enter", "change", "Change the value", onField(this::edit)),
                new Action("d Del", "default", "Remove the value, so that its default applies", onField(this::reset)),
                new Action("/", "find", "Find a setting by its name or help", () -> form.search(ui)),
                new Action(
                        "Esc",
                        "back",
                        "End the search, or go back to the tree",
                        onNode(node -> inForm = form.endSearch(node))),
                new Action("Left Tab", "", "Go back to the tree", () -> inForm = false));
    }

    @Override
    public void onOtherKey(String key) {
        status = Line.EMPTY;
        if (entry != null) {
            entry.onKey(key);
        } else if (inForm) {
            tree.selected().ifPresent(node -> form.move(node, key));
        } else {
            tree.move(key);
            form.reset();
        }
    }

    private Runnable onNode(Consumer<Node> effect) {
        return () -> tree.selected().ifPresent(effect);
    }

    private Runnable onField(Consumer<Field> effect) {
        return () -> tree.selected().flatMap(form::selected).ifPresent(effect);
    }

    private void edit(Field field) {
        List<String> words = field.type().choices();
        if (words.isEmpty()) {
            entry = new Entry(field, "");
        } else {
            Choices choices = new Choices(words, field.written().orElse(field.fallback()));
            ui.open(new Menu(
                    ui,
                    field.name(),
                    choices,
                    index -> change(field.write(draft.document(), words.get(index)), field.node())));
        }
    }

    private void accept() {
        Entry typed = entry;
        if (typed != null) {
            typed.applyTo(draft.document()).ifPresent(edited -> {
                entry = null;
                change(edited, typed.field().node());
            });
        }
    }

    private void reset(Field field) {
        field.fault("")
                .ifPresentOrElse(
                        fault -> status = new Line(field.name() + ": " + fault, Style.BAD),
                        () -> change(field.write(draft.document(), ""), field.node()));
    }

    private void add() {
        List<Node> parents = new ArrayList<>();
        List<Element> kinds = new ArrayList<>();
        for (Optional<Node> holder =
                        tree.selected().or(() -> Optional.of(draft.document().root()));
                holder.isPresent();
                holder = holder.get().parent()) {
            for (Element kind : holder.get().kind().children()) {
                if (kind.unsupported().isEmpty()) {
                    parents.add(holder.get());
                    kinds.add(kind);
                }
            }
        }
        List<String> names = kinds.stream()
                .map(kind -> Node.kindName(kind) + (kind.equals(Elements.AUTH_USER) ? " in this auth" : ""))
                .toList();
        ui.open(new Menu(
                ui,
                "Add",
                new Choices(names, tree.selected().map(Node::kindName).orElse("")),
                index -> {
                    Element kind = kinds.get(index);
                    ConfigDocument.Added added = kind.equals(Elements.INSTANCE)
                            ? Question.newInstance(draft.document())
                            : draft.document().add(parents.get(index), kind);
                    runWizard("New " + Node.kindName(kind), added, () -> {});
                }));
    }

    private void runWizard(String title, ConfigDocument.Added added, Runnable afterwards) {
        Consumer<ConfigDocument> finish = edited -> {
            change(edited, added.node());
            form.reset();
            afterwards.run();
        };
        if (Question.about(added.document().find(added.node()).orElseThrow()).isEmpty()) {
            finish.accept(added.document());
        } else {
            ui.open(new Wizard(ui, title, added, finish));
        }
    }

    private void copy(Node node) {
        ConfigDocument.Added copy = draft.document().copy(node);
        ConfigDocument edited = copy.document();
        Optional<SettingField> naming = node.kind()
                .namedBy()
                .map(setting -> new SettingField(copy.node(), setting))
                .filter(field ->
                        field.written().isPresent() && field.type().choices().isEmpty());
        if (naming.isPresent()) {
            int number = 2;
            while (naming.get().fault(node.name() + "-" + number).isPresent()) {
                number++;
            }
            edited = naming.get().write(edited, node.name() + "-" + number);
        }
        change(edited, copy.node());
        status = Line.of("Copied. Press r to rename the copy.");
    }

    private void rename(Node node) {
        node.kind()
                .namedBy()
                .ifPresentOrElse(
                        setting -> {
                            inForm = true;
                            form.select(node, setting.name());
                            edit(new SettingField(node, setting));
                        },
                        () -> status = Line.of("A " + node.kindName() + " has no name."));
    }

    private void delete(Node node) {
        change(draft.document().delete(node), node);
        status = Line.of("Deleted " + node.kindName() + " " + node.name() + ". Press u to undo.");
    }

    private void change(ConfigDocument edited, Node at) {
        draft.change(edited, at);
        tree.show(at);
        inForm &= tree.selected().isPresent();
    }

    private void travel(Optional<Node> changed, String done, String impossible) {
        changed.ifPresent(tree::show);
        inForm &= tree.selected().isPresent();
        status = Line.of(changed.isPresent() ? done : impossible);
    }

    private void save(Runnable afterwards) {
        Consumer<ConfigDocument> adopt =
                document -> change(document, tree.selected().orElse(document.root()));
        new Saving(ui, draft, state, adopt, line -> status = line, afterwards).start();
    }

    private void quit() {
        if (!draft.isUnsaved()) {
            ui.quit();
            return;
        }
        new Dialog(ui, "Quit without saving?", List.of(Line.of("Your changes are not saved.")))
                .answer("s", "save", () -> save(this::quit))
                .answer("d", "discard", ui::quit)
                .closedBy("keep editing")
                .open();
    }

    private void listFaults() {
        List<Line> lines = new ArrayList<>(trial.failures());
        draft.faultsIn(draft.document().root())
                .forEach(fault -> lines.add(describe(
                        fault, fault.instance() + ", line " + fault.place().line() + ": ")));
        new Dialog(ui, "Errors and warnings", lines.isEmpty() ? List.of(Line.of("None.")) : lines)
                .closedBy("close")
                .open();
    }

    @Override
    public void draw(Canvas canvas) {
        drawTitle(canvas.rows(0, 1));
        int height = canvas.height() - 1 - HELP_HEIGHT;
        int treeWidth = Math.min(44, canvas.width() * 3 / 8);
        tree.draw(canvas.area(0, 1, treeWidth, height), !inForm);
        Canvas right = canvas.area(treeWidth, 1, canvas.width(), height);
        tree.selected().ifPresentOrElse(node -> form.draw(right, node, inForm, entry), () -> right.box("", false));
        drawHelp(canvas.rows(1 + height, HELP_HEIGHT));
    }

    private void drawTitle(Canvas line) {
        int errors = draft.loaded().errors().size();
        int warnings = draft.loaded().warnings().size();
        List<Line> marks = new ArrayList<>();
        trial.progress().ifPresent(marks::add);
        if (draft.isUnsaved()) {
            marks.add(new Line("● unsaved", Style.WARNING));
        }
        if (errors > 0) {
            marks.add(new Line("✗ " + errors + (errors == 1 ? " error" : " errors"), Style.BAD));
        } else if (warnings > 0) {
            marks.add(new Line("! " + warnings + (warnings == 1 ? " warning" : " warnings"), Style.WARNING));
        } else {
            marks.add(new Line("✓ valid", Style.GOOD));
        }
        line.titleBar(draft.file().path().toString(), marks);
    }

    private void drawHelp(Canvas pane) {
        List<Line> lines = new ArrayList<>();
        if (!status.text().isEmpty()) {
            lines.add(status);
        }
        if (entry == null) {
            lines.addAll(trial.failures());
        }
        Optional<Node> node = tree.selected();
        Optional<Field> field = node.filter(any -> inForm).flatMap(form::selected);
        Canvas inside = pane.box(
                field.map(Field::name).or(() -> node.map(Node::kindName)).orElse(""), false);
        if (entry != null) {
            lines.addAll(entry.advice());
        } else if (field.isPresent()) {
            form.faultsOf(field.get()).forEach(fault -> lines.add(describe(fault, "")));
            lines.add(Line.of(field.get().help()));
        } else if (node.isPresent()) {
            draft.faultsIn(node.get()).forEach(fault -> lines.add(describe(fault, "")));
            lines.add(Line.of(node.get().kind().help()));
        }
        inside.putWrapped(lines);
        field.ifPresent(shown -> pane.caption(
                shown.type().name() + (shown.fallback().isEmpty() ? "" : ", default " + shown.fallback()),
                Style.ACCENT));
    }

    static Line describe(Problem fault, String where) {
        return new Line(
                (fault.severity() == Problem.Severity.ERROR ? "✗ " : "! ") + where + fault.message(), styleOf(fault));
    }

    static Style styleOf(Problem fault) {
        return fault.severity() == Problem.Severity.ERROR ? Style.BAD : Style.WARNING;
    }
}
