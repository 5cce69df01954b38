package sqlrelay.backupschema.translate;

import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import sqlrelay.backupschema.archive.Definition;
import sqlrelay.backupschema.archive.Manifest;
import sqlrelay.backupschema.archive.Table;
import sqlrelay.backupschema.database.Item;
import sqlrelay.sqlrsh.load.CellRule;

/**
 * What a restore does.
 *
 * @param makes whether an object in the database has the name of one that this makes
 * @param notes what will differ from the original
 */
public record Plan(List<Definition> definitions, List<Load> loads, Predicate<Item> makes, List<String> notes) {

    /**
     * Rows, and the table that they go into.
     *
     * @param check runs after the load, and throws if the table does not hold what it should
     */
    public record Load(Manifest.Contents contents, Table table, List<CellRule> rules, Runnable check) {}

    /** For the kind of database that the backup came from. */
    public static Plan exact(Manifest manifest, boolean withOwners) {
        List<Definition> definitions = manifest.definitions().stream()
                .filter(each -> withOwners
                        || !(each.kind().equals(Definition.OWNER) || each.kind().equals(Definition.PRIVILEGES)))
                .toList();
        List<Load> loads = manifest.tables().stream()
                .map(each -> new Load(
                        each,
                        each.table(),
                        Collections.nCopies(each.table().columns().size(), CellRule.TEXT),
                        () -> {}))
                .toList();
        Set<String> titles = definitions.stream().map(Definition::title).collect(Collectors.toSet());
        return new Plan(definitions, loads, item -> titles.contains(item.title()), List.of());
    }
}
