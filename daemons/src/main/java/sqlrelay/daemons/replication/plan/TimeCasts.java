package sqlrelay.daemons.replication.plan;

import java.util.HashSet;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The columns that PostgreSQL is to read as a date or a time. A text among them may hold a word such as {@code now}. */
final class TimeCasts {
    private static final Set<String> TIMES = Words.setOf("date time timetz timestamp timestamptz");
    private static final Set<String> MAKES_TIME = Words.setOf("to_timestamp to_date zone timezone date_trunc");
    private static final Set<String> ENDS_TERM = Words.setOf("+ - | > case select");
    private static final Set<String> JOINS_TEXT = Words.setOf("| >");
    private static final Pattern TEXT = Pattern.compile("text|character.*|.*\\bcitext");
    private static final Pattern PARSES_JSON = Pattern.compile("jsonb?_(populate|to)_record(set)?");

    private final Set<String> operands = new HashSet<>();
    private boolean takesJson;

    /** Takes note if the name here is the target of a cast, or makes rows of JSON. */
    void onName(Words words, int at, int next) {
        takesJson |=
                words.is(next, "(") && PARSES_JSON.matcher(words.name(next - 1)).matches();
        if (!TIMES.contains(words.name(next - 1))) {
            return;
        }
        if (words.is(at - 1, "::")) {
            int last = at - 2;
            add(words, words.is(last, ")") ? words.opener(last) : last, last);
        } else if (words.is(at - 1, "as") && words.is(words.opener(at) - 1, "cast")) {
            add(words, words.opener(at), at - 2);
        }
    }

    void addAll(TimeCasts others) {
        operands.addAll(others.operands);
        takesJson |= others.takesJson;
    }

    /** Whether a string within a JSON document may become a time. */
    boolean takesJson() {
        return takesJson;
    }

    /**
     * A plain insert meets only the client's own texts, which are looked at as they pass. JSON often holds times, so it counts
     * only if the statement goes through a table anyway.
     */
    boolean readText(Effects effects) {
        WritePlan plan = effects.plan;
        boolean scans = effects.scans;
        return !operands.isEmpty()
                && (scans || effects.meetsStoredRows || !plan.read.isEmpty())
                && Stream.concat(plan.read.stream(), plan.written.stream())
                        .flatMap(table -> table.columns().stream())
                        .filter(column -> operands.contains(column.name()))
                        .anyMatch(column -> TEXT.matcher(column.type()).matches()
                                || (scans && column.type().startsWith("json")));
    }

    private void add(Words words, int first, int last) {
        if (words.hasAny(first - 1, last, MAKES_TIME) || isArithmetic(words, first, last)) {
            return;
        }
        for (int at = first; at <= last; at++) {
            if (words.is(at, "when")) {
                // A condition gives no value. A CASE within it ends the skipping early, which errs toward more.
                at = words.find(at, Set.of("then"));
            }
            operands.add(words.name(at));
            takesJson |= words.is(at, ">");
        }
    }

    /** A sum or a difference is no text. */
    private static boolean isArithmetic(Words words, int first, int last) {
        int at = words.find(words.is(first, "(") ? first + 1 : first, ENDS_TERM);
        return at < last
                && (words.is(at, "+") || (words.is(at, "-") && !words.is(at + 1, ">")))
                && words.find(at, JOINS_TEXT) >= last;
    }
}
