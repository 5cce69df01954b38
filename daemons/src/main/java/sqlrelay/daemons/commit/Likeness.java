package sqlrelay.daemons.commit;

import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import sqlrelay.core.sql.Utf8View;

/**
 * What databases must have in common for a statement to mean the same on each. A query gives a row for each setting, in a
 * fixed order: its name, its value, and that value without the ways of spelling it.
 */
public final class Likeness {
    /** The name of the one that can't be changed. */
    public static final String LOCALE = "encoding and locale";

    /**
     * The columns of pg_database vary by version, and en_US.UTF-8 may be spelled en_US.utf8. Versions of one locale mostly sort
     * alike, so a sample of Latin letters, digits and punctuation is sorted, rather than the versions compared.
     */
    public static final String POSTGRESQL = """
            SELECT '%s' COLLATE "C", locale, translate(lower(locale), '-', '')
            FROM pg_catalog.pg_database d, to_jsonb(d) j,
                 (SELECT left(md5(string_agg(word, '' ORDER BY word)), 8)
                  FROM generate_series(32, CASE getdatabaseencoding() WHEN 'UTF8' THEN 591 ELSE 126 END) code,
                       unnest(ARRAY[chr(code), '1' || chr(code) || '1', 'a' || chr(code) || 'B']) word) sample (digest),
                 concat_ws(' ', getdatabaseencoding(), datcollate, datctype, j ->> 'daticulocale', j ->> 'datlocale',
                           j ->> 'daticurules', '(sort order ' || digest || ')') locale
            WHERE datname = current_database()
            UNION ALL
            SELECT name COLLATE "C", reset_val,
                   regexp_replace(regexp_replace(lower(replace(reset_val, ' ', '')), '^(etc/)?(utc|gmt)$', 'utc'),
                                  '^(posix|c)([.]utf-?8)?$|(?<=[.]utf)-', '')
            FROM pg_catalog.pg_settings
            WHERE name IN ('TimeZone', 'timezone_abbreviations', 'DateStyle', 'IntervalStyle', 'search_path',
                           'standard_conforming_strings', 'default_transaction_isolation', 'default_text_search_config',
                           'extra_float_digits', 'bytea_output', 'transform_null_equals', 'array_nulls', 'lc_monetary',
                           'lc_numeric', 'lc_time', 'xmlbinary', 'xmloption', 'quote_all_identifiers',
                           'gin_fuzzy_search_limit', 'session_replication_role')
            ORDER BY 1""".formatted(LOCALE);

    public record Difference(String setting, String own, String wanted) {}

    private Likeness() {}

    /** One in the locale comes first, since it is often the cause of others. */
    public static Optional<Difference> firstDifference(List<String[]> own, List<String[]> wanted) {
        return IntStream.range(0, own.size())
                .filter(at -> !own.get(at)[2].equals(wanted.get(at)[2]))
                .mapToObj(at -> new Difference(
                        own.get(at)[0], Utf8View.toText(own.get(at)[1]), Utf8View.toText(wanted.get(at)[1])))
                .reduce((first, next) -> next.setting().equals(LOCALE) ? next : first);
    }
}
