package sqlrelay.federation.shard.cluster;

import java.util.List;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;

/** What a shard must have in common with the first, so that a statement means the same on both. */
final class Likeness {
    /** The columns vary by version, and en_US.UTF-8 may be spelled en_US.utf8. */
    private static final String LOCALE = """
            SELECT translate(lower(concat_ws(' ', getdatabaseencoding(), datcollate, datctype, j ->> 'daticulocale',
                                             j ->> 'datlocale', j ->> 'daticurules')), '-', '')
            FROM pg_catalog.pg_database d, to_jsonb(d) j WHERE datname = current_database()""";

    /** Each has its name, its value, and that without the ways of spelling it. */
    private static final String DEFAULTS = """
            SELECT name, reset_val, regexp_replace(lower(replace(reset_val, ' ', '')), '^(etc/)?(utc|gmt)$', 'utc')
            FROM pg_catalog.pg_settings
            WHERE name IN ('TimeZone', 'DateStyle', 'IntervalStyle', 'search_path', 'standard_conforming_strings',
                           'default_transaction_isolation', 'default_text_search_config', 'extra_float_digits',
                           'bytea_output', 'transform_null_equals')
            ORDER BY name COLLATE "C\"""";

    private Likeness() {}

    /** Throws a RelayError that names the first difference. */
    static void require(int shard, String name, ShardQueries shards) {
        String locale = shards.run(shard, LOCALE).get(0)[0];
        String wanted = shards.run(0, LOCALE).get(0)[0];
        if (!locale.equals(wanted)) {
            throw new RelayError(
                    ErrorKind.CONFIGURATION,
                    "shard \"%s\" would compare text otherwise than the first".formatted(name),
                    "its encoding and locale are %s, and the first shard's are %s".formatted(locale, wanted),
                    "Dump its database, and restore it into one that is created like the first shard's.");
        }
        List<String[]> own = shards.run(shard, DEFAULTS);
        List<String[]> first = shards.run(0, DEFAULTS);
        for (int at = 0; at < own.size(); at++) {
            String[] setting = own.get(at);
            if (!setting[2].equals(first.get(at)[2])) {
                throw new RelayError(
                        ErrorKind.CONFIGURATION,
                        "shard \"%s\" has another default for %s than the first".formatted(name, setting[0]),
                        "its own is %s, and the first shard's is %s".formatted(setting[1], first.get(at)[1]),
                        "Make them agree with ALTER DATABASE ... SET " + setting[0] + ".");
            }
        }
    }
}
