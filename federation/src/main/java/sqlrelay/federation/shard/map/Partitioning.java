package sqlrelay.federation.shard.map;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import sqlrelay.config.ShardsConfig.Method;
import sqlrelay.config.ShardsConfig.Part;
import sqlrelay.config.ShardsConfig.Table;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.federation.shard.sql.Sql;
import sqlrelay.federation.value.Texts;

/** How the keys of one sharded table are dealt to the shards. A NULL key belongs to the first. */
public final class Partitioning {
    /** Only the server can tell the shard. */
    public static final int UNKNOWN = -1;

    /** The map gives the key no shard. */
    public static final int NOWHERE = -2;

    private static final int REMEMBERED_KEYS = 100_000;
    private static final int LONGEST_REMEMBERED_KEY = 100;
    private static final ThreadLocal<MessageDigest> MD5 = ThreadLocal.withInitial(Partitioning::md5);

    private final Table table;
    private final KeyType type;
    private final int shards;
    private final NavigableMap<String, Integer> parts;
    private final Map<String, Integer> remembered = new ConcurrentHashMap<>();
    private final Object group;
    private int rest = NOWHERE;

    /** Throws a RelayError if the table's parts don't suit the type. */
    public Partitioning(Table table, KeyType type, int shards) {
        this.table = table;
        this.type = type;
        this.shards = shards;
        parts = new TreeMap<>(
                type.isNumber()
                        ? Comparator.<String, BigDecimal>comparing(BigDecimal::new)
                        : Comparator.naturalOrder());
        table.parts().forEach(this::add);
        // Integers and numerics that are equal have the same canonical text.
        KeyType family = type == KeyType.INTEGER && table.method() != Method.EXPRESSION ? KeyType.NUMERIC : type;
        String expression = table.expression().isEmpty() ? "" : table.key() + ":" + table.expression();
        group = List.of(
                table.method(),
                family,
                new HashMap<>(parts),
                rest,
                expression,
                type == KeyType.OTHER ? table.name() : "");
    }

    public KeyType type() {
        return type;
    }

    public boolean isExpression() {
        return table.method() == Method.EXPRESSION;
    }

    /** Equal for tables that keep equal keys on the same shard. */
    public Object group() {
        return group;
    }

    /** The shard for a key's canonical text, or {@link #UNKNOWN}, or {@link #NOWHERE}. */
    public int shardOf(String canonical) {
        return switch (table.method()) {
            case HASH -> {
                int hash = ByteBuffer.wrap(MD5.get().digest(canonical.getBytes(ISO_8859_1)))
                        .getInt();
                yield Integer.remainderUnsigned(hash, shards);
            }
            case RANGE -> {
                Map.Entry<String, Integer> part = parts.floorEntry(canonical);
                yield part == null ? rest : part.getValue();
            }
            case LIST -> parts.getOrDefault(canonical, rest);
            case EXPRESSION, REFERENCE -> remembered.getOrDefault(canonical, UNKNOWN);
        };
    }

    /** Keeps what the server said of a key, so that the operator's expression need not be asked again. */
    public void remember(String canonical, int shard) {
        if (remembered.size() >= REMEMBERED_KEYS) {
            remembered.clear();
        }
        if (isExpression() && canonical.length() <= LONGEST_REMEMBERED_KEY) {
            remembered.put(canonical, shard);
        }
    }

    /** SQL for the shard of a key, which it may evaluate more than once. Read its value with {@link #read}. */
    public String shardSql(String key) {
        String canonical = type.canonicalSql(key);
        String shard =
                switch (table.method()) {
                    case HASH ->
                        ("('x' || pg_catalog.left(pg_catalog.md5(pg_catalog.convert_to((%s)::pg_catalog.text, 'UTF8')), 8))"
                                        + "::pg_catalog.bit(32)::pg_catalog.int8 %% %d")
                                .formatted(canonical, shards);
                    case RANGE -> cases(canonical, " >= ");
                    case LIST -> cases(canonical, " = ");
                    case EXPRESSION, REFERENCE ->
                        "(SELECT (%s\n)::pg_catalog.int4 FROM (SELECT %s AS %s) AS sqlrelay_key)"
                                .formatted(Utf8View.of(table.expression()), key, Sql.name(Utf8View.of(table.key())));
                };
        return "CASE WHEN %s IS NULL THEN 0 ELSE %s END".formatted(key, shard);
    }

    public int read(@Nullable String shard) {
        int number = shard == null ? NOWHERE : Integer.parseInt(shard);
        return number < 0 || number >= shards ? NOWHERE : number;
    }

    public RelayError noShard() {
        return new RelayError(
                        ErrorKind.INVALID_INPUT,
                        "no shard of table \"%s\" takes this value of \"%s\"".formatted(table.name(), table.key()),
                        "",
                        isExpression()
                                ? "The table's expression must give a number from 0 to " + (shards - 1) + "."
                                : "Add a <part> for it to the shard map.")
                .withCodes("23514", 0);
    }

    private String cases(String canonical, String operator) {
        // Bytes compare alike under every collation and encoding.
        String key = type.isNumber() ? canonical : "pg_catalog.convert_to(" + canonical + ", 'UTF8')";
        List<String> cases = new ArrayList<>();
        parts.descendingMap()
                .forEach((bound, shard) -> cases.add("WHEN " + key + operator
                        + (type.isNumber() ? bound : Sql.literal(Texts.ofBytes(bound.getBytes(ISO_8859_1)))) + " THEN "
                        + shard));
        return cases.isEmpty() ? Integer.toString(rest) : "CASE " + String.join(" ", cases) + " ELSE " + rest + " END";
    }

    private void add(Part part) {
        rest = part.keys().isEmpty() ? part.shard() : rest;
        for (String written : part.keys()) {
            String text = Utf8View.of(written);
            String key = type.canonical(text);
            key = key == null && type == KeyType.TIMESTAMPTZ ? type.canonical(text + "Z") : key;
            if (key == null) {
                throw faulty(written, "is no value of the key's type; write dates as 2030-01-31");
            }
            if (table.method() == Method.RANGE && parts.ceilingKey(key) != null) {
                throw faulty(written, "is not above the bound before it; list the parts in ascending order");
            }
            if (parts.put(key, part.shard()) != null) {
                throw faulty(written, "is listed twice; keep one");
            }
        }
    }

    private RelayError faulty(String key, String fault) {
        return new RelayError(ErrorKind.CONFIGURATION, "in the shard map, \"%s\" %s".formatted(key, fault));
    }

    private static MessageDigest md5() {
        try {
            return MessageDigest.getInstance("MD5");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }
}
