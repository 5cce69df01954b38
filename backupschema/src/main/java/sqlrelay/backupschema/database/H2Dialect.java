package sqlrelay.backupschema.database;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import sqlrelay.backupschema.archive.Definition;
import sqlrelay.backupschema.archive.Key;
import sqlrelay.client.RelayConnection;
import sqlrelay.core.sql.Lexer;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.core.sql.Unquote;

/** H2's current schema, from its information schema: see h2.sql. */
final class H2Dialect extends Dialect {
    private static final UnaryOperator<String> QUERIES = Sql.queries("h2.sql");

    /** The text of these is not what H2 reads back from a bound string. */
    private static final Set<String> INEXACT_TYPES = Set.of("ARRAY", "ROW", "JAVA_OBJECT");

    H2Dialect(RelayConnection connection) {
        super(connection);
    }

    @Override
    public void beginSnapshot(Patterns patterns) {
        sql.connection().setIsolationLevel("snapshot");
        sql.connection().begin();
    }

    @Override
    public Catalog readCatalog() {
        Catalog catalog = new Catalog();
        Map<Item, String> texts = new LinkedHashMap<>();
        for (Sql.Line line : sql.lines(QUERIES.apply("objects"))) {
            Item item = catalog.add(line.text(1), line.text(2)).partOf(catalog.relation(line.text(3)));
            item.in(Definition.Phase.valueOf(line.text(4))).makes(line.text(5)).droppedBy(line.text(6));
            item.holdsRows = item.kind.equals(Definition.TABLE);
            item.problem = line.text(5).isEmpty() ? Item.UNSUPPORTED : "";
            texts.put(item, line.text(5));
        }
        catalog.addColumns(sql.lines(QUERIES.apply("columns")));
        catalog.addKeys(sql.lines(QUERIES.apply("keys")));
        String schema = sql.quote(sql.text("select current_schema"));
        texts.forEach((item, text) -> {
            findNeeds(catalog, item, text, schema);
            item.columns.stream()
                    .filter(column -> INEXACT_TYPES.contains(column.declared()))
                    .forEach(column ->
                            item.problem = "its column " + column.name() + " is of type " + column.declared());
        });
        return catalog;
    }

    /** H2 writes each object that a definition uses after its schema. */
    private static void findNeeds(Catalog catalog, Item item, String text, String schema) {
        Consumer<String> need = name -> Stream.of(
                        catalog.relation(name), catalog.find(Definition.SEQUENCE, name), catalog.find("routine", name))
                .filter(needed -> needed != null && !needed.equals(item))
                .forEach(item.needs::add);
        for (Lexer lexer = new Lexer(text, LexicalRules.STANDARD); lexer.next() != TokenKind.END; ) {
            if (lexer.text().equals(schema) && lexer.next() == TokenKind.SYMBOL && lexer.isSymbol('.')) {
                lexer.next();
                need.accept(Unquote.identifier(lexer));
            }
        }
        for (Key key : item.owner == null ? List.<Key>of() : item.owner.keys) {
            if (key.kind() == Key.Kind.FOREIGN && key.title().equals(item.title())) {
                need.accept(key.parent().substring(Definition.TABLE.length() + 1));
            }
        }
    }
}
