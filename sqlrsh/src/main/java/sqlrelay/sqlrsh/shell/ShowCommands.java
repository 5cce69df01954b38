package sqlrelay.sqlrsh.shell;

import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import sqlrelay.client.CatalogLists;
import sqlrelay.client.CatalogLists.Layout;
import sqlrelay.client.RelayResult;
import sqlrelay.sqlrsh.shell.Command.Topic;

/** SQL Relay's {@code show} commands. Any other {@code show} is the database's own. */
final class ShowCommands {
    private static final String TAIL = "\\s*(?:like\\s+'(?<pattern>.*)')?\\s*(?<after>mysql|odbc|jdbc)?";
    private static final Pattern PLAIN = Pattern.compile("(?is)(?<before>mysql|odbc|jdbc)?(?<object>)" + TAIL);
    private static final Pattern ABOUT_OBJECT =
            Pattern.compile("(?is)(?<before>mysql|odbc|jdbc)?\\s*(?:in|for)\\s+(?<object>\\S+)" + TAIL);

    private interface Lister {
        RelayResult list(CatalogLists lists, String object, String pattern);
    }

    private ShowCommands() {}

    static void addTo(CommandTable table) {
        table.topic(Topic.SHOW);
        add(table, "databases", "", (lists, none, like) -> lists.getDatabaseList(like));
        add(table, "catalogs", "", (lists, none, like) -> lists.getCatalogList(like));
        add(table, "schemas", "", (lists, none, like) -> lists.getSchemaList(like));
        add(table, "tables", "", (lists, none, like) -> lists.getTableList(like));
        add(table, "only tables", "", (lists, none, like) -> lists.getTableList(like, CatalogLists.TABLES));
        add(table, "only views", "", (lists, none, like) -> lists.getTableList(like, CatalogLists.VIEWS));
        add(table, "only aliases", "", (lists, none, like) -> lists.getTableList(like, CatalogLists.ALIASES));
        add(table, "only synonyms", "", (lists, none, like) -> lists.getTableList(like, CatalogLists.SYNONYMS));
        add(table, "table types", "", (lists, none, like) -> lists.getTableTypeList());
        add(table, "columns", "TABLE", CatalogLists::getColumnList);
        add(table, "primary keys", "TABLE", CatalogLists::getPrimaryKeysList);
        add(table, "keys and indexes", "TABLE", CatalogLists::getKeyAndIndexList);
        add(table, "procedures", "", (lists, none, like) -> lists.getProcedureList(like));
        add(table, "procedure parameters", "PROCEDURE", CatalogLists::getProcedureParameterList);
        add(
                table,
                "type info",
                "[TYPE]",
                (lists, type, like) -> lists.getTypeInfoList(type.isEmpty() ? "*" : type, like));
        add(table, "lastinsertid", "", (lists, none, like) -> lists.getLastInsertIdList());
        table.add(
                "show schema",
                "",
                "The current schema.",
                (shell, none) -> shell.display.value(
                        "schema", shell.session().connection().getCurrentSchema()));
    }

    private static void add(CommandTable table, String what, String object, Lister lister) {
        String in = object.isEmpty()
                ? ""
                : object.startsWith("[") ? "[for " + object.substring(1) + " " : "in " + object + " ";
        table.add(
                "show " + what,
                in + "[like 'PATTERN'] [mysql|odbc|jdbc]",
                "List " + what + ".",
                (shell, arguments) -> show(shell, match(arguments.text(), object), lister),
                text -> match(text, object).matches());
    }

    private static Matcher match(String text, String object) {
        boolean plain = object.isEmpty()
                || (object.startsWith("[") && PLAIN.matcher(text).matches());
        return (plain ? PLAIN : ABOUT_OBJECT).matcher(text);
    }

    private static void show(Shell shell, Matcher parts, Lister lister) {
        if (parts.matches()) {
            String layout = Objects.toString(parts.group("before"), Objects.toString(parts.group("after"), "mysql"));
            CatalogLists lists =
                    shell.session().activeCursor().lists().layout(Layout.valueOf(layout.toUpperCase(Locale.ROOT)));
            String pattern = Objects.toString(parts.group("pattern"), "").replace("''", "'");
            shell.runner.show(lister.list(lists, parts.group("object"), pattern));
        }
    }
}
