package sqlrelay.backupschema.translate;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import sqlrelay.backupschema.archive.Key;
import sqlrelay.backupschema.archive.Table;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;

/** The names that tables, columns and indexes get in another kind of database. */
final class Names {
    private final Target source;
    private final Target target;
    private final Set<String> taken = new HashSet<>();

    Names(Target source, Target target) {
        this.source = source;
        this.target = target;
    }

    /** A name that needed no quotes needs none afterwards either. Any other stays as it is. */
    String of(String name) {
        String folded = fold(name);
        if (!fits(folded)) {
            throw new RelayError(
                    ErrorKind.INVALID_INPUT,
                    "the name " + name + " is longer than the " + target.longestName
                            + " bytes that this database allows",
                    "",
                    "Shorten it in the original, and take the backup again.");
        }
        return folded;
    }

    /** Schemas other than the default become a prefix. */
    String ofTable(Table table) {
        boolean isPlain = table.schema().isEmpty() || table.schema().equals("public");
        String name = of(isPlain ? table.name() : table.schema() + "_" + table.name());
        if (!taken.add(name.toLowerCase(Locale.ROOT))) {
            throw new RelayError(
                    ErrorKind.INVALID_INPUT,
                    "two tables would both be called " + name + ", but for letter case",
                    "",
                    "Rename one in the original, or back them up apart with --include.");
        }
        return name;
    }

    /** Some databases want an index's name unique in its table, and others in the whole schema. */
    String ofIndex(String table, Key key) {
        boolean ownNameServes = key.name().toLowerCase(Locale.ROOT).contains(table.toLowerCase(Locale.ROOT));
        String stem = ownNameServes ? fold(key.name()) : table + "_" + fold(String.join("_", key.columns()));
        for (int number = 1; ; number++) {
            String ending = number == 1 ? "" : "_" + number;
            while (!fits(stem + ending)) {
                stem = stem.substring(0, stem.offsetByCodePoints(stem.length(), -1));
            }
            if (taken.add((stem + ending).toLowerCase(Locale.ROOT))) {
                return stem + ending;
            }
        }
    }

    private String fold(String name) {
        if (target.foldsToUpperCase() && !source.foldsToUpperCase() && name.matches("[a-z][a-z0-9_]*")) {
            return name.toUpperCase(Locale.ROOT);
        }
        boolean lowers = source.foldsToUpperCase() && !target.foldsToUpperCase() && name.matches("[A-Z][A-Z0-9_]*");
        return lowers ? name.toLowerCase(Locale.ROOT) : name;
    }

    private boolean fits(String name) {
        return name.getBytes(UTF_8).length <= target.longestName;
    }
}
