package sqlrelay.daemons.backend.postgres.neutral;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import sqlrelay.config.ConnectString;
import sqlrelay.config.SettingType;
import sqlrelay.daemons.session.Row;

/** What a RowDescription gives only by number: the rarer types and, if the connect string asks, columns' origins. */
final class CatalogNames {
    private static final String QUESTION = """
            select oid, 0, typname, false from pg_catalog.pg_type where oid in (%s)
            union all select attrelid, attnum, relname, attnotnull
            from pg_catalog.pg_attribute join pg_catalog.pg_class c on c.oid = attrelid
            where attrelid in (%s) and attnum > 0""";

    private record Attribute(int table, int number) {}

    private final boolean wantsTables;
    private final boolean wantsNullability;
    private final Map<Integer, String> types = new HashMap<>();
    private final Map<Integer, String> tables = new HashMap<>();
    private final Set<Attribute> notNull = new HashSet<>();
    private final Set<Integer> missingTypes = new HashSet<>();
    private final Set<Integer> missingTables = new HashSet<>();

    CatalogNames(ConnectString keys) {
        wantsTables = !keys.get("tablemangling").orElse("no").matches("(?i)no?|f(alse)?|off|0");
        wantsNullability =
                keys.get("enablecolumnisnullable").map(SettingType.FLAG::parse).orElse(false);
    }

    /** A type whose name is not known goes by its number. */
    String type(int oid) {
        String name = types.get(oid);
        if (name != null) {
            return name;
        }
        missingTypes.add(oid);
        return Integer.toUnsignedString(oid);
    }

    String table(int oid) {
        if (oid != 0 && (wantsNullability || (wantsTables && !tables.containsKey(oid)))) {
            missingTables.add(oid);
        }
        return wantsTables ? tables.getOrDefault(oid, "") : "";
    }

    boolean isNullable(int table, int number) {
        return !wantsNullability || !notNull.contains(new Attribute(table, number));
    }

    /** Whether the result that is being described needs the answer to {@link #question}. */
    boolean isLacking() {
        return !missingTypes.isEmpty() || !missingTables.isEmpty();
    }

    String question() {
        return QUESTION.formatted(list(missingTypes), list(missingTables));
    }

    /** Takes a row of the answer. */
    void learn(Row row) {
        int oid = Integer.parseUnsignedInt(requireNonNull(row.text(0)));
        int number = Integer.parseInt(requireNonNull(row.text(1)));
        (number == 0 ? types : tables).put(oid, requireNonNull(row.text(2)));
        if (wantsNullability && "t".equals(row.text(3))) {
            notNull.add(new Attribute(oid, number));
        }
    }

    /** Names are kept for the session. Nullability is not, since programs act on it and DDL changes it. */
    void onDescribed() {
        missingTypes.clear();
        missingTables.clear();
        notNull.clear();
    }

    private static String list(Set<Integer> oids) {
        return oids.isEmpty()
                ? "0"
                : oids.stream().map(Integer::toUnsignedString).collect(Collectors.joining(","));
    }
}
