package sqlrelay.daemons.classify.postgres;

import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Which of PostgreSQL's own expressions give the same value each time, under the same role and settings. */
public final class Repeatable {
    /** Read as a date or a time, these mean the present. */
    public static final List<String> CLOCK_WORDS = List.of("now", "today", "tomorrow", "yesterday");

    private static final Pattern CLOCK_WORD =
            Pattern.compile("(?i)(?<![a-z_])(?:" + String.join("|", CLOCK_WORDS) + ")(?![a-z_])");

    /** A backslash, the start of a Unicode string, or the break in a string that goes on in another line. */
    private static final Pattern ESCAPE =
            Pattern.compile("\\\\([bfnrt])?|&'|'[ \\t\\f]*+(?:--|[\\r\\n])(?:(?<=--).*+)?(?:\\s++|--.*+){0,99}+'");

    private static final Pattern LETTER_BY_NUMBER =
            Pattern.compile("(?i)u&'|\\\\(?:1[0-7][0-7]|(?:x|u0+)[4-7][0-9a-f])");

    /** Such a word in a parsed tree, which spells a text by the numbers of its bytes: in any case, and no letter after it. */
    private static final Pattern CLOCK_CONSTANT = Pattern.compile(CLOCK_WORDS.stream()
            .map(word -> word.chars()
                    .mapToObj(letter -> "(?:" + letter + "|" + Character.toUpperCase(letter) + ") ")
                    .collect(Collectors.joining()))
            .collect(Collectors.joining("|", " (?:", ")(?!(?:6[5-9]|[78]\\d|9[057-9]|1[01]\\d|12[0-2]) )")));

    /** CURRENT_DATE to LOCALTIMESTAMP(n). The later numbers are the role, the database and the schema. */
    private static final Pattern CLOCK_NODE = Pattern.compile("\\{SQLVALUEFUNCTION :op [0-8] ");

    /** The system columns change without a write: by a row lock, or VACUUM FULL. */
    private static final Set<String> VARYING_WORDS = Keywords.words("""
            current_date current_time current_timestamp localtime localtimestamp ctid xmin xmax cmin cmax""");

    private static final Pattern SYSTEM_COLUMN = Pattern.compile("-[1-5] ");

    /** Marked STABLE only because settings, or the types of their arguments, have a say. */
    private static final Pattern BY_SETTINGS = Pattern.compile("""
            (date|time|timestamp|timestamptz|interval|jsonb?|enum|ts_match|convert|concat)(_.+)?
            |to_(char|date|number|timestamp|jsonb?|tsvector)|(plain|phrase|websearch_)?to_tsquery|ts_headline
            |timezone|extract|overlaps|generate_series|in_range|make_timestamptz|(array|row)_to_json|array_to_string
            |format|quote_literal|quote_nullable|length|anytextcat|textanycat|money|numeric|text|xml|pg_typeof
            |current_(user|schemas?|database|setting)|session_user""", Pattern.COMMENTS);

    private Repeatable() {}

    /** Whether this text or value has a word that, read as a date or a time, means the present. */
    public static boolean mayNameThePresent(CharSequence text) {
        if (CLOCK_WORD.matcher(text).find()) {
            return true;
        }
        Matcher escapes = ESCAPE.matcher(text);
        return escapes.find()
                && (LETTER_BY_NUMBER.matcher(text).find()
                        || CLOCK_WORD
                                .matcher(escapes.replaceAll(escape -> escape.group(1) == null ? "" : " "))
                                .find());
    }

    static boolean isFunction(String builtIn, String volatility) {
        return volatility.equals("i")
                || (volatility.equals("s") && BY_SETTINGS.matcher(builtIn).matches());
    }

    static boolean isWord(String word) {
        return !VARYING_WORDS.contains(word);
    }

    /** Judges a field of a parsed tree, whose value starts here. Calls and relations are judged elsewhere. */
    static boolean isField(String name, String tree, int value) {
        return switch (name) {
            case "op" ->
                !CLOCK_NODE
                        .matcher(tree)
                        .region(tree.lastIndexOf('{', value), tree.length())
                        .lookingAt();
            case "varattno" ->
                tree.charAt(value) != '-'
                        || !SYSTEM_COLUMN
                                .matcher(tree)
                                .region(value, tree.length())
                                .lookingAt();
            case "constvalue" ->
                !CLOCK_CONSTANT
                        .matcher(tree)
                        .region(value, tree.indexOf('}', value))
                        .find();
            default -> true;
        };
    }
}
