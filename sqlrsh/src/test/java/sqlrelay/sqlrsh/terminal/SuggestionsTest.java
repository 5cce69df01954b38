package sqlrelay.sqlrsh.terminal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.sqlrsh.catalog.SchemaNames;
import sqlrelay.sqlrsh.catalog.Table;
import sqlrelay.sqlrsh.terminal.Suggestions.Suggestion;

class SuggestionsTest {
    private static final SchemaNames NAMES = new SchemaNames(
            List.of(
                    table("public", "orders"),
                    table("public", "Order Lines"),
                    table("hr", "staff"),
                    table("public", "o\033[2J")),
            Map.of(
                    List.of("public", "orders"), List.of("id", "total"),
                    List.of("public", "Order Lines"), List.of("order", "qty"),
                    List.of("hr", "staff"), List.of("name", "title")),
            "public",
            false);

    private static Table table(String schema, String name) {
        return new Table("db", schema, name, "table", "");
    }

    /** The caret is the cursor. */
    private static List<String> at(String text) {
        return new Suggestions(text.replace("^", ""), text.indexOf('^'), LexicalRules.POSTGRESQL, NAMES)
                .all().stream().map(Suggestion::text).toList();
    }

    @Example
    void tablesAndSchemasWhereATableBelongs() {
        assertThat(at("select * from ^")).containsExactly("orders", "\"Order Lines\"", "hr.");
        assertThat(at("select * from orders o, ord^ where 1")).containsExactly("orders", "\"Order Lines\"");
        assertThat(at("select * from orders join hr.^")).containsExactly("staff");
        assertThat(at("drop table if exists \"Order L^")).containsExactly("\"Order Lines\"");
        assertThat(at("\\d hr.s^")).containsExactly("staff");
        assertThat(at("describe h^")).containsExactly("hr.");
        assertThat(at("\\copy h^")).containsExactly("hr.");
    }

    @Example
    void columnsThroughAliasesOnEitherSide() {
        assertThat(at("select s.^ from orders o join hr.staff as s on true")).containsExactly("name", "title");
        assertThat(at("select 1 from orders o, \"Order Lines\" l where l.^")).containsExactly("\"order\"", "qty");
        assertThat(at("select 1 from hr.staff; select ^ from orders; select 1 from staff"))
                .containsExactly("id", "total");
        assertThat(at("select * from orders where id in (select tit^ from staff)"))
                .containsExactly("title");
        assertThat(at("update orders set tot^")).containsExactly("total");
        assertThat(at("insert into orders (id, ^")).containsExactly("id", "total");
        assertThat(at("select orders.t^")).containsExactly("total");
    }

    @Example
    void keywordsCommandsAndTheirChoices() {
        assertThat(at("SEL^")).containsExactly("SELECT");
        assertThat(at("select * from orders wher^")).containsExactly("where");
        assertThat(at("select 1 \\wa^")).containsExactly("\\watch");
        assertThat(at("show tab^")).containsExactly("tables", "table");
        assertThat(at("format js^")).containsExactly("json", "jsonl");
        assertThat(at("\\i /de^")).containsExactly("/dev/");
        assertThat(at("\\copy orders from '/de^")).containsExactly("/dev/");
        assertThat(at("select 'from ^")).isEmpty();
        assertThat(at("select 1 -- sel^")).isEmpty();
    }

    @Provide
    Arbitrary<String> fragments() {
        return Arbitraries.of(
                        "select", "from", "orders", "o", "hr", ".", ",", " ", " ", "(", ")", ";", "\\", "\\d",
                        "\\copy ", "@", "'", "\"", "--", "\n", "show ")
                .list()
                .ofMaxSize(6)
                .map(parts -> String.join("", parts));
    }

    @Property(tries = 2000, seed = "1")
    void anyTextCanBeCompleted(@ForAll("fragments") String before, @ForAll("fragments") String after) {
        Suggestions suggestions = new Suggestions(before + after, before.length(), LexicalRules.POSTGRESQL, NAMES);

        assertThat(suggestions.wordStart()).isBetween(0, before.length());
        assertThat(suggestions.all()).noneMatch(suggestion -> suggestion.text().contains("\033"));
    }

    @Example
    void theHistoryLeavesOutPasswords() {
        assertThat(List.of(
                        "alter role a with PASSWORD\n'x'",
                        "create user a identified by x",
                        "select dblink('host=a password=x')",
                        "create subscription s connection 'postgresql://a:x@h/d'",
                        "\\c host 9000 '' app x",
                        "\\c -user a -password x",
                        "\\set db_pw x",
                        "inputbind pass = 1"))
                .noneMatch(PrivateHistory::mayKeep);
        assertThat(List.of("select password_hash from users", "\\c shop", "\\set n 1"))
                .allMatch(PrivateHistory::mayKeep);
    }
}
