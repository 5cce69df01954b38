package sqlrelay.sqlrsh.terminal;

import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;

/** The words of SQL that are coloured and completed. */
final class Keywords {
    /** Those that begin a statement. */
    static final Set<String> FIRST = words("""
            alter analyze begin call comment commit create delete drop explain grant insert lock merge release revoke
            rollback savepoint select set show truncate update vacuum values with""");

    /** Those that can't be a name without quotes, in one database or another. */
    static final Set<String> RESERVED = words("""
            all and any as asc between both by case cast check collate column constraint create cross current_date
            current_time current_timestamp current_user default delete desc distinct drop else end except exists false
            fetch for foreign from full grant group having ilike in index inner insert intersect into is join key
            lateral leading left like limit natural not null offset on only or order outer primary references returning
            right select set some table then to trailing true union unique update user using values when where window
            with""");

    /** All of them, with the common types and functions. */
    static final Set<String> ALL = words(String.join(" ", FIRST) + " " + String.join(" ", RESERVED) + " " + """
            add avg bigint boolean cascade char coalesce conflict count database date decimal extract filter function
            greatest if integer interval least length lower materialized max min nothing nullif nulls numeric over
            partition procedure recursive rename replace round row_number rows schema sequence smallint substring sum
            temporary text timestamp transaction trigger trim upper varchar view""");

    private Keywords() {}

    static boolean contains(Set<String> words, String word) {
        return words.contains(word.toLowerCase(Locale.ROOT));
    }

    private static Set<String> words(String text) {
        return new TreeSet<>(List.of(text.strip().split("\\s+")));
    }
}
