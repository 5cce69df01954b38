package sqlrelay.sqlrsh.shell;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import sqlrelay.config.Names;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.sqlrsh.catalog.Catalog;
import sqlrelay.sqlrsh.catalog.Table;
import sqlrelay.sqlrsh.catalog.TableFacts;
import sqlrelay.sqlrsh.format.Format;
import sqlrelay.sqlrsh.shell.Command.Topic;
import sqlrelay.sqlrsh.tool.TableName;

/** The commands that list and describe what a database holds, in the same way for every kind of database. */
final class CatalogCommands {
    private CatalogCommands() {}

    static void addTo(CommandTable table) {
        table.topic(Topic.CATALOG);
        table.add(
                "\\d, \\d+, describe",
                "[TABLE]",
                "Describe a table or view, or list them all.",
                CatalogCommands::describe,
                text -> !text.matches("(?is)(select|insert|update|delete|with|format|extended)\\b.+"));
        table.add(
                "\\dt, \\dt+",
                "[PATTERN]",
                "List tables. A pattern may have * and ?, and a schema.",
                (shell, pattern) -> tables(shell, pattern, "table"));
        table.add("\\dv", "[PATTERN]", "List views.", (shell, pattern) -> tables(shell, pattern, "view"));
        table.add("\\ds", "[PATTERN]", "List sequences.", (shell, pattern) -> tables(shell, pattern, "sequence"));
        table.add("\\di", "[PATTERN]", "List indexes, by their name or their table's.", CatalogCommands::indexes);
        table.add("\\df", "[PATTERN]", "List procedures and functions.", CatalogCommands::procedures);
        table.add(
                "\\dn",
                "[PATTERN]",
                "List schemas.",
                (shell, pattern) ->
                        names(shell, pattern, "Schema", catalog(shell).schemas()));
        table.add(
                "\\l",
                "[PATTERN]",
                "List databases.",
                (shell, pattern) ->
                        names(shell, pattern, "Database", catalog(shell).databases()));
        table.add("fields", "TABLE", "Print a table's columns on one line.", CatalogCommands::fields);
        table.add("\\refresh", "", "Read the names for completion again.", (shell, none) -> shell.onSchemaChange());
    }

    private static Catalog catalog(Shell shell) {
        return new Catalog(shell.session().connection());
    }

    private static void list(Shell shell, String header, List<? extends List<? extends @Nullable String>> rows) {
        shell.display.table(header, rows);
        shell.display.status(Runner.rowCount(rows.size()));
    }

    private static void names(Shell shell, Arguments pattern, String header, List<String> names) {
        list(
                shell,
                header,
                names.stream().filter(glob(pattern.text())).map(List::of).toList());
    }

    private static void tables(Shell shell, Arguments pattern, String kind) {
        List<Table> tables = catalog(shell).tables().stream()
                .filter(matching(pattern))
                .filter(table -> table.kind().contains(kind))
                .toList();
        listObjects(shell, tables);
    }

    private static void procedures(Shell shell, Arguments pattern) {
        listObjects(
                shell,
                catalog(shell).procedures().stream().filter(matching(pattern)).toList());
    }

    /** Leaves out the columns that this database has no use for. */
    private static void listObjects(Shell shell, List<Table> objects) {
        int from = objects.stream().allMatch(object -> object.schema().isEmpty()) ? 1 : 0;
        int to = objects.stream().allMatch(object -> object.comment().isEmpty()) ? 3 : 4;
        list(
                shell,
                String.join(", ", List.of("Schema", "Name", "Type", "Comment").subList(from, to)),
                objects.stream()
                        .map(object -> List.of(object.schema(), object.name(), object.kind(), object.comment())
                                .subList(from, to))
                        .toList());
    }

    private static void indexes(Shell shell, Arguments pattern) {
        Catalog catalog = catalog(shell);
        Predicate<Table> wanted = matching(pattern);
        List<List<String>> rows = new ArrayList<>();
        for (Table table : catalog.tables()) {
            if (table.kind().contains("table") && !table.isSystem()) {
                shell.interrupt.check();
                for (TableFacts.Index index : new TableFacts(catalog, table).indexes()) {
                    if (wanted.test(table)
                            || wanted.test(new Table(table.catalog(), table.schema(), index.name(), "index", ""))) {
                        rows.add(List.of(table.qualifiedName(), index.name(), index.definition()));
                    }
                }
            }
        }
        list(shell, "Table, Index, Definition", rows);
    }

    private static void describe(Shell shell, Arguments arguments) {
        if (arguments.isEmpty()) {
            tables(shell, arguments, "");
            return;
        }
        Catalog catalog = catalog(shell);
        List<Table> all = catalog.tables();
        TableName name = TableName.parse(
                shell.variables.expandWord(arguments.text()), shell.session().rules());
        List<Table> found = catalog.resolve(name, all);
        if (found.isEmpty()) {
            found = all.stream().filter(matching(arguments)).toList();
        }
        if (found.isEmpty()) {
            List<String> known = all.stream()
                    .filter(table -> !table.isSystem())
                    .map(table -> table.name().toLowerCase(Locale.ROOT))
                    .toList();
            throw new RelayError(
                    ErrorKind.INVALID_INPUT,
                    "there is no table or view " + arguments.text() + Names.suggestion(name.table(), known));
        }
        for (Table table : found) {
            describe(shell.display, table, new TableFacts(catalog, table));
        }
    }

    private static void describe(Display display, Table table, TableFacts facts) {
        String kind = table.kind().substring(0, 1).toUpperCase(Locale.ROOT)
                + table.kind().substring(1);
        display.caption(kind + " " + table.qualifiedName() + (table.comment().isEmpty() ? "" : ": " + table.comment()));
        List<TableFacts.Field> fields = facts.fields();
        int width = fields.stream().allMatch(field -> field.comment().isEmpty()) ? 4 : 5;
        display.table(
                String.join(
                        ", ",
                        List.of("Column", "Type", "Nullable", "Default", "Comment")
                                .subList(0, width)),
                fields.stream()
                        .map(field -> Arrays.asList(
                                        field.name(),
                                        field.type(),
                                        field.nullable() ? "" : "not null",
                                        field.initial(),
                                        field.comment())
                                .subList(0, width))
                        .toList());
        if (table.kind().contains("table") || table.kind().contains("materialized")) {
            section(display, "Primary key", facts.primaryKey().stream());
            section(display, "Indexes", facts.indexes().stream().map(index -> index.name() + " " + index.definition()));
            section(display, "Foreign keys", facts.foreignKeys().stream());
            section(display, "Referenced by", facts.referencingKeys().stream());
        }
    }

    private static void section(Display display, String title, Stream<String> lines) {
        List<String> all = lines.toList();
        if (!all.isEmpty()) {
            display.caption(title + ":\n    " + String.join("\n    ", all));
        }
    }

    private static void fields(Shell shell, Arguments arguments) {
        Session session = shell.session();
        TableName name = TableName.parse(arguments.text(), session.rules());
        shell.display
                .open(
                        name.columns(session.connection()),
                        Format.CSV,
                        shell.display.appearance.style().header(true))
                .finish();
    }

    /** The system's own objects are listed only if the pattern names a schema. */
    private static Predicate<Table> matching(Arguments pattern) {
        String text = pattern.text();
        int dot = text.indexOf('.');
        Predicate<String> name = glob(text.substring(dot + 1));
        Predicate<String> schema = glob(text.substring(0, Math.max(0, dot)));
        return table -> name.test(table.name()) && (dot < 0 ? !table.isSystem() : schema.test(table.qualifier()));
    }

    private static Predicate<String> glob(String pattern) {
        StringBuilder regex = new StringBuilder();
        String[] parts = (pattern.isEmpty() ? "*" : pattern.replaceAll("[\"`]", "")).split("[*%]", -1);
        for (int index = 0; index < parts.length; index++) {
            String part = Pattern.quote(parts[index]).replace("?", "\\E.\\Q");
            // The first place that fits is as good as any, so nothing need be tried twice.
            regex.append(index == 0 ? part : index < parts.length - 1 ? "(?>.*?" + part + ")" : ".*" + part);
        }
        return Pattern.compile(regex.toString(), Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CASE | Pattern.DOTALL)
                .asMatchPredicate();
    }
}
