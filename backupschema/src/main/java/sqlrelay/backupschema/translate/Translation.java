package sqlrelay.backupschema.translate;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.Collectors;
import sqlrelay.backupschema.archive.BackupFolder;
import sqlrelay.backupschema.archive.Definition;
import sqlrelay.backupschema.archive.Field;
import sqlrelay.backupschema.archive.Key;
import sqlrelay.backupschema.archive.Manifest;
import sqlrelay.backupschema.archive.Table;
import sqlrelay.backupschema.database.Dialect;
import sqlrelay.backupschema.database.Sql;
import sqlrelay.core.ValueType;

/** Plans the restore of a backup's tables, with their plain keys and defaults, into another kind of database. */
public final class Translation {
    private final Manifest manifest;
    private final Dialect dialect;
    private final Sql sql;
    private final Target source;
    private final Target target;
    private final List<TranslatedTable> tables = new ArrayList<>();

    /** Throws if a value would not survive. */
    public Translation(BackupFolder backup, Dialect dialect) {
        this.manifest = backup.manifest();
        this.dialect = dialect;
        this.sql = dialect.sql();
        this.source = Target.of(manifest.database());
        this.target = Target.of(dialect.kind());
        for (Manifest.Contents contents : manifest.tables()) {
            if (!contents.table().columns().isEmpty()) {
                tables.add(TranslatedTable.survey(backup, contents, target));
            }
        }
    }

    public Plan plan() {
        Names names = new Names(source, target);
        return new Planner(names, names::ofTable).plan();
    }

    /** The same under names of no consequence, to see that it works before anything is dropped for it. */
    public Plan rehearsal() {
        Names names = new Names(source, target);
        String prefix = "trial_" + Long.toString(System.currentTimeMillis(), Character.MAX_RADIX) + "_";
        AtomicLong count = new AtomicLong();
        return new Planner(names, table -> prefix + count.incrementAndGet()).plan();
    }

    private final class Planner {
        private final Names names;

        /** By the original's title. */
        private final Map<String, Table> copies = new HashMap<>();

        private final List<Definition> definitions = new ArrayList<>();
        private final Set<String> translated = new HashSet<>();
        private final List<String> notes = new ArrayList<>();

        Planner(Names names, Function<Table, String> tableName) {
            this.names = names;
            for (TranslatedTable table : tables) {
                List<Field> columns = table.surveys.stream().map(this::copyOf).toList();
                String title = table.source().title();
                copies.put(
                        title,
                        new Table(title, dialect.homeSchema(), tableName.apply(table.source()), columns, List.of()));
                translated.add(title);
            }
        }

        private Field copyOf(Survey survey) {
            ValueType type = target.storesAsText(survey) ? ValueType.TEXT : survey.column.type();
            return new Field(names.of(survey.column.name()), "", type, 0, 0, "", List.of());
        }

        Plan plan() {
            List<Plan.Load> loads = new ArrayList<>();
            for (TranslatedTable table : tables) {
                Table copy = Objects.requireNonNull(copies.get(table.source().title()));
                define(table, copy);
                loads.add(new Plan.Load(table.contents, copy, table.rules(), () -> table.compare(dialect, copy)));
            }
            for (Definition original : manifest.definitions()) {
                boolean isColumns = translated.contains(original.owner())
                        && (original.kind().equals(Definition.DEFAULT)
                                || original.kind().equals(Definition.SEQUENCE));
                if (!isColumns && !original.kind().equals("schema") && !translated.contains(original.title())) {
                    notes.add("not restored: " + original.title());
                }
            }
            Set<String> made = copies.values().stream().map(Table::name).collect(Collectors.toSet());
            return new Plan(definitions, loads, item -> item.isTable(dialect.homeSchema(), made), notes);
        }

        private void define(TranslatedTable table, Table copy) {
            Table original = table.source();
            if (!original.schema().isEmpty() && !original.schema().equals("public")) {
                notes.add("table " + original.label() + " becomes " + copy.name());
            }
            List<String> parts = new ArrayList<>();
            table.surveys.forEach(survey -> parts.add(column(original, copy, survey)));
            for (Key key : original.keys()) {
                addKey(key, copy, parts);
            }
            String create = "create table " + sql.quote(copy) + " (" + String.join(", ", parts) + ")";
            add(Definition.TABLE, copy, Definition.Phase.BEFORE_ROWS, create + tableOptions());
        }

        /** By default MySQL takes texts that differ in case or in trailing spaces for equal, and may lack emoji. */
        private String tableOptions() {
            if (target != Target.MYSQL) {
                return "";
            }
            boolean isMariaDb = sql.connection().dbVersion().contains("MariaDB");
            return " engine = InnoDB collate " + (isMariaDb ? "utf8mb4_nopad_bin" : "utf8mb4_0900_bin");
        }

        private String column(Table original, Table copy, Survey survey) {
            Field column = survey.column;
            String label = original.label() + "." + column.name();
            String name = names.of(column.name());
            List<Key> keys = original.keys().stream()
                    .filter(key -> key.columns().contains(column.name()))
                    .toList();
            Optional<Key> primary =
                    keys.stream().filter(key -> key.kind() == Key.Kind.PRIMARY).findFirst();
            String type = target.typeFor(survey, !keys.isEmpty());
            String text = sql.quote(name) + " " + type;
            if (column.has(Field.Trait.IDENTITY)) {
                boolean isWholeKey =
                        primary.filter(key -> key.columns().size() == 1).isPresent();
                text += counter(copy, name, survey, isWholeKey, label);
            } else if (column.has(Field.Trait.GENERATED)) {
                notes.add("not restored: the formula of " + label + ", which becomes a plain column");
            } else if (!column.defaultSql().isEmpty() && !column.defaultSql().matches("(?i)null(::.*)?")) {
                Optional<String> value = Defaults.translate(column, source, target, sql::literal);
                text += value.map(constant -> " default " + constant).orElse("");
                if (value.isEmpty()) {
                    notes.add("not restored: the default of " + label);
                }
            }
            if (target.storesAsText(survey) || column.type() == ValueType.UNKNOWN) {
                notes.add("column " + label + " (" + column.declared() + ") becomes text");
            } else if (column.type() == ValueType.TIMESTAMP_WITH_ZONE && !target.hasZones()) {
                notes.add("column " + label + " holds its times in UTC");
            }
            return text + (column.has(Field.Trait.NOT_NULL) || primary.isPresent() ? " not null" : "");
        }

        /** MySQL and SQLite count on from the highest value by themselves, but only in a primary key. */
        private String counter(Table copy, String column, Survey survey, boolean isWholeKey, String label) {
            boolean needsKey = target == Target.MYSQL || target == Target.SQLITE;
            if (!survey.isCounter() || (needsKey && !isWholeKey) || target.compareTo(Target.H2) > 0) {
                notes.add("not restored: the automatic numbering of " + label);
                return "";
            } else if (needsKey) {
                return target == Target.MYSQL ? " auto_increment" : "";
            }
            add("counter of", copy, Definition.Phase.KEYS, dialect.restart(copy, column, survey.highest));
            return " generated by default as identity";
        }

        /** SQLite can't add keys later, and MySQL stores its rows in the order of the primary key. */
        private void addKey(Key key, Table copy, List<String> inline) {
            List<String> columns = key.columns().stream().map(names::of).toList();
            String list = " (" + sql.quote(columns) + ")";
            String clause;
            if (key.kind() == Key.Kind.INDEX) {
                String name = sql.quote(names.ofIndex(copy.name(), key));
                add("index on", copy, Definition.Phase.KEYS, "create index " + name + " on " + sql.quote(copy) + list);
                translated.add(key.title());
                return;
            } else if (key.kind() == Key.Kind.FOREIGN) {
                Table parent = copies.get(key.parent());
                if (parent == null) {
                    notes.add("not restored: " + key.title() + ", as " + key.parent() + " is not in the backup");
                    return;
                }
                clause = sql.foreignKey(
                        columns,
                        sql.quote(parent),
                        key.parentColumns().stream().map(names::of).toList(),
                        key.actions());
            } else {
                clause = (key.kind() == Key.Kind.PRIMARY ? "primary key" : "unique") + list;
            }
            translated.add(key.title());
            if (target == Target.SQLITE || (target == Target.MYSQL && key.kind() == Key.Kind.PRIMARY)) {
                inline.add(clause);
            } else {
                Definition.Phase phase = key.kind() == Key.Kind.FOREIGN ? Definition.Phase.LAST : Definition.Phase.KEYS;
                add("key of", copy, phase, "alter table " + sql.quote(copy) + " add " + clause);
            }
        }

        private void add(String kind, Table copy, Definition.Phase phase, String statement) {
            definitions.add(new Definition(kind, copy.name(), "", phase, List.of(statement)));
        }
    }
}
