package sqlrelay.config;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import sqlrelay.core.sql.Lexer;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.core.sql.Unquote;

/**
 * A router's shard map.
 *
 * @param shards the instances' ids. A shard's number is its place here
 */
public record ShardsConfig(List<String> shards, List<Table> tables, Duration lockTimeout, long gatherBytes) {

    public enum Method {
        HASH,
        RANGE,
        LIST,
        EXPRESSION,
        REFERENCE;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** A sharded or reference table. An empty schema means every schema. */
    public record Table(String schema, String name, String key, Method method, String expression, List<Part> parts) {}

    /** The keys are a range's lower bound or a list's values; the part that takes the rest has none. */
    public record Part(int shard, List<String> keys) {}

    public static Optional<ShardsConfig> of(Section instance) {
        return shards(instance).isEmpty() ? Optional.empty() : Optional.of(read(instance));
    }

    /** The entry for a table, where one that names the schema comes first. */
    public Optional<Table> table(String schema, String name) {
        return tables.stream()
                .filter(table -> table.name.equals(name) && (table.schema.isEmpty() || table.schema.equals(schema)))
                .reduce((one, other) -> one.schema.isEmpty() ? other : one);
    }

    /** A dead shard is an error at once, since a statement that waited for it would hold locks on the others. */
    static Section withShardDefaults(InstanceConfig instance, Collection<InstanceConfig> all) {
        boolean isShard =
                all.stream().anyMatch(router -> shards(router.section()).contains(instance.id()));
        return isShard && instance.find(Settings.WAIT_FOR_DOWN_DATABASE).isEmpty()
                ? instance.section().with(Settings.WAIT_FOR_DOWN_DATABASE, false)
                : instance.section();
    }

    static void check(Section section, Problems problems) {
        List<String> shards = shards(section);
        List<Section> tables = section.children(Elements.SHARDED_TABLE);
        if ((shards.isEmpty() && !tables.isEmpty()) || Set.copyOf(shards).size() < shards.size()) {
            problems.error(section.place(), "<shards> needs a <shard instance=\"...\"/> for each shard, once each");
        }
        Set<List<String>> names = new HashSet<>();
        for (Section table : tables) {
            List<String> name = path(table.get(ShardSettings.NAME));
            if (name.isEmpty() || name.size() > 2) {
                problems.error(table.place(ShardSettings.NAME), "name must be a table's name as SQL writes it");
            } else if (!names.add(name)) {
                problems.error(table.place(), "this table is listed twice; keep one");
            }
            if (!table.isFaulty(ShardSettings.METHOD)) {
                checkMethod(table, problems);
                checkParts(table, shards, problems);
            }
        }
    }

    private static void checkMethod(Section table, Problems problems) {
        Method method = table.get(ShardSettings.METHOD);
        if (method == Method.REFERENCE && table.find(ShardSettings.KEY).isPresent()) {
            problems.error(table.place(ShardSettings.KEY), "a reference table has no key; remove it");
        } else if (method != Method.REFERENCE
                && path(table.get(ShardSettings.KEY)).size() != 1) {
            problems.error(table.place(ShardSettings.KEY), "<table> needs key=\"...\", the name of one column");
        }
        if ((method == Method.EXPRESSION)
                != table.find(ShardSettings.EXPRESSION).isPresent()) {
            problems.error(table.place(), "method=\"expression\" and expression=\"...\" go together");
        }
    }

    private static void checkParts(Section table, List<String> shards, Problems problems) {
        Method method = table.get(ShardSettings.METHOD);
        List<Section> parts = table.children(Elements.SHARD_PART);
        if (parts.isEmpty() == (method == Method.RANGE || method == Method.LIST)) {
            problems.error(
                    table.place(),
                    "method=\"range\" takes <part shard=\"...\" from=\"...\"/> elements, method=\"list\" takes"
                            + " <part shard=\"...\" values=\"...\"/> elements, and no other method takes any");
            return;
        }
        boolean mayOmitKeys = true;
        for (Section part : parts) {
            String shard = part.get(ShardSettings.PART_SHARD);
            if (!shard.isEmpty() && !shards.contains(shard)) {
                problems.error(
                        part.place(ShardSettings.PART_SHARD),
                        "no <shard> has the instance " + Names.quoted(shard) + Names.suggestion(shard, shards));
            }
            Setting<?> own = method == Method.RANGE ? ShardSettings.FROM : ShardSettings.PART_VALUES;
            Setting<?> other = method == Method.RANGE ? ShardSettings.PART_VALUES : ShardSettings.FROM;
            if (part.find(other).isPresent() || (part.find(own).isEmpty() && !mayOmitKeys)) {
                problems.error(
                        part.place(), "this part of a %s needs %s, and takes no %s".formatted(method, own, other));
            }
            mayOmitKeys &= method == Method.LIST && part.find(own).isPresent();
        }
    }

    private static ShardsConfig read(Section section) {
        List<String> shards = shards(section);
        return new ShardsConfig(
                shards,
                section.children(Elements.SHARDED_TABLE).stream()
                        .map(table -> table(table, shards))
                        .toList(),
                section.get(ShardSettings.LOCK_TIMEOUT),
                (long) section.get(ShardSettings.GATHER_LIMIT) << 20);
    }

    private static List<String> shards(Section section) {
        return section.children(Elements.SHARD).stream()
                .map(shard -> shard.get(ShardSettings.INSTANCE))
                .toList();
    }

    private static Table table(Section table, List<String> shards) {
        List<String> name = path(table.get(ShardSettings.NAME));
        return new Table(
                name.size() > 1 ? name.get(0) : "",
                name.get(name.size() - 1),
                String.join("", path(table.get(ShardSettings.KEY))),
                table.get(ShardSettings.METHOD),
                table.get(ShardSettings.EXPRESSION).strip(),
                table.children(Elements.SHARD_PART).stream()
                        .map(part -> new Part(
                                shards.indexOf(part.get(ShardSettings.PART_SHARD)),
                                part.find(ShardSettings.FROM)
                                        .map(List::of)
                                        .or(() -> part.find(ShardSettings.PART_VALUES))
                                        .orElse(List.of())))
                        .toList());
    }

    /** The names between the dots, or none if the text is anything else. */
    private static List<String> path(String text) {
        List<String> names = new ArrayList<>();
        Lexer lexer = new Lexer(text, LexicalRules.POSTGRESQL);
        do {
            TokenKind kind = lexer.next();
            if ((kind != TokenKind.WORD && kind != TokenKind.QUOTED_IDENTIFIER) || lexer.unterminated()) {
                return List.of();
            }
            names.add(Unquote.identifier(lexer));
            lexer.next();
        } while (lexer.isSymbol('.'));
        return lexer.kind() == TokenKind.END ? names : List.of();
    }
}
