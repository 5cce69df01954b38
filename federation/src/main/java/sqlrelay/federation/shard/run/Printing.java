package sqlrelay.federation.shard.run;

import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.Column;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.federation.shard.catalog.Relation;

/**
 * Values pass between shards as text, and under some of the client's settings that does not read back as the same value.
 * The settings can't be changed around the client's own SQL, whose casts and triggers must see them. Each method takes a
 * shard that has been entered and is idle.
 */
final class Printing {
    private static final String SETTINGS = """
            SELECT pg_catalog.current_setting('extra_float_digits'), pg_catalog.current_setting('DateStyle'),
              pg_catalog.current_setting('TimeZone'), pg_catalog.current_setting('array_nulls'),
              pg_catalog.current_setting('bytea_output')""";

    private static final Pattern PLAIN = Pattern.compile(
            "bool|int[248]|numeric|text|varchar|bpchar|name|char|uuid|bytea|jsonb?|xml|time|timetz|interval|money|oid"
                    + "|inet|cidr|macaddr8?|bit|varbit|tsvector|tsquery|void|(int[48]|num)(multi)?range");
    private static final Pattern FLOATS = Pattern.compile("float[48]|point|line|lseg|box|path|polygon|circle");
    private static final Pattern DATES = Pattern.compile("date|timestamp|(date|ts)(multi)?range");
    private static final Pattern ZONED = Pattern.compile("timestamptz|tstz(multi)?range");

    /** The others print day and month in another order than they read them. */
    private static final Pattern READS_ITS_DATES = Pattern.compile("ISO.*|(SQL|Postgres), (DMY|MDY)|German, DMY");

    private record Settings(
            boolean cutsFloats, boolean mixesDates, boolean namesZones, boolean losesNulls, boolean isHex) {
        boolean isExact() {
            return !cutsFloats && !mixesDates && !namesZones && !losesNulls;
        }
    }

    private final Job job;
    private @Nullable Settings known;

    Printing(Job job) {
        this.job = job;
    }

    /** Whether the session prints bytes as the relay does. */
    boolean isHex(int shard) {
        return settings(shard).isHex;
    }

    /** Refuses to go on if a value of these columns may not read back as it was. */
    void requireExact(int shard, List<Column> columns) {
        for (Column column : columns) {
            if (!PLAIN.matcher(column.typeName()).matches()) {
                requireExact(column, settings(shard));
            }
        }
    }

    void requireExact(int shard, Relation table) {
        if (!settings(shard).isExact()) {
            RowFile none = job.newFile();
            job.pull(shard, "SELECT * FROM " + table.sql() + " LIMIT 0", none);
            requireExact(shard, none.columns());
        }
    }

    /** Runs the relay's own query, in a transaction, with floats and times printed in full. */
    void exactly(int shard, Runnable query) {
        Settings settings = settings(shard);
        if (settings.isExact()) {
            query.run();
            return;
        }
        job.query(shard, "SAVEPOINT sqlrelay_print; SET LOCAL extra_float_digits = 3; SET LOCAL DateStyle = ISO");
        query.run();
        job.query(shard, "ROLLBACK TO sqlrelay_print; RELEASE sqlrelay_print");
    }

    /** For rows that are printed {@link #exactly}, which leaves only how they are read. */
    void requireReadable(int shard, Relation table) {
        if (settings(shard).losesNulls) {
            requireExact(shard, table);
        }
    }

    private static void requireExact(Column column, Settings settings) {
        boolean isArray = column.typeName().startsWith("_");
        String type = column.typeName().substring(isArray ? 1 : 0);
        boolean mayHoldAny = List.of(PLAIN, FLOATS, DATES, ZONED).stream()
                .noneMatch(kind -> kind.matcher(type).matches());
        boolean hasZone = mayHoldAny || ZONED.matcher(type).matches();
        if (settings.cutsFloats && (mayHoldAny || FLOATS.matcher(type).matches())) {
            throw refusal(column, "extra_float_digits is below 1", "extra_float_digits = 1");
        }
        if ((settings.namesZones && hasZone)
                || (settings.mixesDates && (hasZone || DATES.matcher(type).matches()))) {
            throw refusal(column, "DateStyle is not ISO", "DateStyle = ISO");
        }
        if (settings.losesNulls && (mayHoldAny || isArray)) {
            throw refusal(column, "array_nulls is off", "array_nulls = on");
        }
    }

    private static RelayError refusal(Column column, String cause, String setting) {
        return new RelayError(
                ErrorKind.UNSUPPORTED,
                "a value of type %s might change on its way between shards, because %s"
                        .formatted(column.typeName(), cause),
                "",
                "Run SET " + setting + " before this statement.");
    }

    private Settings settings(int shard) {
        if (known == null) {
            String[] row = job.query(shard, SETTINGS).get(0);
            known = new Settings(
                    Integer.parseInt(row[0]) < 1,
                    !READS_ITS_DATES.matcher(row[1]).matches(),
                    !row[1].startsWith("ISO") && !row[2].matches("(Etc/)?(UTC|GMT)"),
                    row[3].equals("off"),
                    row[4].equals("hex"));
        }
        return known;
    }
}
