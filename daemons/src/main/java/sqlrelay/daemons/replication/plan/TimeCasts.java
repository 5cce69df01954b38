package sqlrelay.daemons.replication.plan;

import java.util.HashSet;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The columns that PostgreSQL is to read as a date or a time. A text among them may hold a word such as {@code now}. */
final class TimeCasts {
    private static final Set<String> TIMES = Words.setOf("date time timetz timestamp timestamptz");
    private static final Set<String> MAKES_TIME = Words.setOf("to_timestamp to_date zone timezone date_trunc");
    private static final Pattern TEXT = Pattern.compile("text|character.*|.*\\bcitext");

    private final Set<String> operands = new HashSet<>();

    /** Takes note if the name here is the target of a cast. */
    void onName(Words words, int at, int next) {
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

    /** @param scans whether it goes through a table anyway. Otherwise JSON, which often holds times, is passed over */
    boolean readText(WritePlan plan, boolean scans) {
        return !operands.isEmpty()
                && Stream.concat(plan.read.stream(), plan.written.stream())
                        .flatMap(table -> table.columns().stream())
                        .filter(column -> operands.contains(column.name()))
                        .anyMatch(column -> TEXT.matcher(column.type()).matches()
                                || (scans && column.type().startsWith("json")));
    }

    private void add(Words words, int first, int last) {
        if (!words.hasAny(first - 1, last, MAKES_TIME)) {
            IntStream.rangeClosed(first, last).mapToObj(words::name).forEach(operands::add);
        }
    }
}
