package sqlrelay.core.sql;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.sql.LexicalRules.Family;

/**
 * SQL whose placeholders ({@code :name}, {@code @name}, {@code ?}, {@code $1}) are rewritten in a database's own style.
 * Only those that match a supplied bind are touched, and no value ever enters the text.
 *
 * <p>A bind whose name is digits is a position, from 1. Positions go to the first of these that the SQL has: {@code $1};
 * {@code :1} or {@code @1}; {@code ?}; {@code :name}; {@code @name}.
 */
public final class BoundSql {
    public static final String ALL_MARKS = "?:@$";

    private static final int UNBOUND = -1;

    public enum Style {
        /** {@code $1}, which may repeat. */
        NUMBERED,
        /** {@code ?}, with a parameter for each. */
        ANONYMOUS
    }

    private final String original;
    private final String sql;
    private final int[] parameters;

    /** For each rewritten placeholder: its start and end in the original, then its start and end in the new text. */
    private final List<int[]> edits;

    private BoundSql(String original, String sql, int[] parameters, List<int[]> edits) {
        this.original = original;
        this.sql = sql;
        this.parameters = parameters;
        this.edits = edits;
    }

    /**
     * Rewrites the SQL for these binds. With none, it is left as it is.
     *
     * @param binds the binds' names, without marks
     * @param marks the characters that may start a placeholder
     * @throws RelayError if the database would take something for a placeholder that no bind matches
     */
    public static BoundSql of(String sql, List<String> binds, LexicalRules rules, Style style, String marks) {
        if (binds.isEmpty()) {
            return new BoundSql(sql, sql, new int[0], List.of());
        }
        List<Placeholder> found = Placeholder.find(sql, rules, marks);
        int[] bound = new int[found.size()];
        Arrays.fill(bound, UNBOUND);
        Map<String, Integer> byName = new HashMap<>();
        int positions = 0;
        for (int bind = 0; bind < binds.size(); bind++) {
            byName.put(binds.get(bind), bind);
            positions += Placeholder.isNumber(binds.get(bind)) ? 1 : 0;
        }
        if (positions < binds.size()) {
            matchNames(found, binds, byName, bound);
        }
        if (positions > 0) {
            matchPositions(found, byName, positions, bound);
        }
        for (int at = 0; at < bound.length; at++) {
            Placeholder unmatched = found.get(at);
            boolean takenByDatabase = rules.family() == Family.SQLITE
                    || (style == Style.ANONYMOUS
                            ? unmatched.mark() == '?'
                            : unmatched.mark() == '$' && unmatched.isNumbered());
            if (bound[at] == UNBOUND && takenByDatabase) {
                throw new RelayError(
                                ErrorKind.INVALID_INPUT,
                                "no value is bound to placeholder " + unmatched.mark() + unmatched.name(),
                                "",
                                "Bind one by its name, or by its position counted from 1.")
                        .withCodes("07001", 0)
                        .withPosition(sql.codePointCount(0, unmatched.start()) + 1);
            }
        }
        return write(sql, found, bound, style);
    }

    public String sql() {
        return sql;
    }

    public int parameterCount() {
        return parameters.length;
    }

    /** The index of the bind that gives a parameter its value. Both count from 0. */
    public int bindOf(int parameter) {
        return parameters[parameter];
    }

    /** The error with its position, if it has one, moved to the same place in the original text. */
    public RelayError locate(RelayError error) {
        if (error.position() <= 0 || edits.isEmpty()) {
            return error;
        }
        int at = sql.offsetByCodePoints(0, Math.min(error.position() - 1, sql.codePointCount(0, sql.length())));
        int moved = at;
        for (int[] edit : edits) {
            if (at >= edit[2]) {
                moved = at < edit[3] ? edit[0] : edit[1] + at - edit[3];
            }
        }
        return error.withPosition(original.codePointCount(0, moved) + 1);
    }

    /** A name goes to one mark only, so that {@code set @a = :a} keeps its variable. */
    private static void matchNames(
            List<Placeholder> found, List<String> binds, Map<String, Integer> byName, int[] bound) {
        Map<String, Integer> folded = new HashMap<>();
        for (int bind = 0; bind < binds.size(); bind++) {
            folded.putIfAbsent(Unquote.lowerCase(binds.get(bind)), bind);
        }
        char[] markOf = new char[binds.size()];
        for (char mark : ":$@".toCharArray()) {
            for (int at = 0; at < bound.length; at++) {
                Placeholder next = found.get(at);
                if (next.mark() == mark && !next.isNumbered()) {
                    int bind = byName.getOrDefault(
                            next.name(), folded.getOrDefault(Unquote.lowerCase(next.name()), UNBOUND));
                    if (bind != UNBOUND && (markOf[bind] == 0 || markOf[bind] == mark)) {
                        markOf[bind] = mark;
                        bound[at] = bind;
                    }
                }
            }
        }
    }

    private static void matchPositions(
            List<Placeholder> found, Map<String, Integer> byName, int positions, int[] bound) {
        List<Predicate<Placeholder>> styles = List.of(
                next -> next.isNumbered() && (next.mark() == '$' || next.mark() == '?'),
                Placeholder::isNumbered,
                next -> next.mark() == '?',
                next -> next.mark() == ':',
                next -> next.mark() == '@');
        for (Predicate<Placeholder> style : styles) {
            List<Integer> members = new ArrayList<>();
            Map<String, Integer> distinct = new HashMap<>();
            for (int at = 0; at < bound.length; at++) {
                Placeholder next = found.get(at);
                if (bound[at] == UNBOUND && !next.maySlice() && style.test(next)) {
                    members.add(at);
                    distinct.putIfAbsent(next.name(), distinct.size());
                }
            }
            if (members.isEmpty()) {
                continue;
            }
            Placeholder first = found.get(members.get(0));
            boolean eachCounts = first.name().isEmpty() || members.size() == positions;
            if (first.mark() == '@' && !first.isNumbered() && !eachCounts && distinct.size() != positions) {
                return; // Some are the database's own variables, and nothing tells which.
            }
            for (int member = 0; member < members.size(); member++) {
                Placeholder next = found.get(members.get(member));
                int index = eachCounts ? member : distinct.getOrDefault(next.name(), member);
                String position = next.isNumbered() ? next.name() : Integer.toString(index + 1);
                bound[members.get(member)] = byName.getOrDefault(position, UNBOUND);
            }
            return;
        }
    }

    private static BoundSql write(String sql, List<Placeholder> found, int[] bound, Style style) {
        Map<Integer, Integer> numbers = style == Style.NUMBERED ? number(found, bound) : Map.of();
        StringBuilder text = new StringBuilder(sql.length() + 16);
        List<int[]> edits = new ArrayList<>();
        int copied = 0;
        for (int at = 0; at < bound.length; at++) {
            Placeholder next = found.get(at);
            if (bound[at] == UNBOUND) {
                continue;
            }
            text.append(sql, copied, next.start());
            int start = text.length();
            if (style == Style.ANONYMOUS) {
                text.append('?');
            } else {
                // Without the spaces, "limit?offset" would become one word.
                text.append(joins(sql, next.start() - 1) ? " $" : "$").append(numbers.get(bound[at]));
                text.append(joins(sql, next.end()) ? " " : "");
            }
            edits.add(new int[] {next.start(), next.end(), start, text.length()});
            copied = next.end();
        }
        String rewritten = text.append(sql, copied, sql.length()).toString();
        int[] parameters = style == Style.NUMBERED
                ? new int[numbers.size()]
                : IntStream.of(bound).filter(bind -> bind != UNBOUND).toArray();
        numbers.forEach((bind, number) -> parameters[number - 1] = bind);
        return new BoundSql(sql, rewritten.equals(sql) ? sql : rewritten, parameters, edits);
    }

    /** Gives each bind a number. Those that the SQL numbers keep their order, so that its text usually stays as it is. */
    private static Map<Integer, Integer> number(List<Placeholder> found, int[] bound) {
        List<Integer> order = new ArrayList<>();
        for (int at = 0; at < bound.length; at++) {
            if (bound[at] != UNBOUND) {
                order.add(at);
            }
        }
        order.sort((left, right) -> Integer.compare(rank(found.get(left)), rank(found.get(right))));
        Map<Integer, Integer> numbers = new HashMap<>();
        for (int at : order) {
            numbers.putIfAbsent(bound[at], numbers.size() + 1);
        }
        return numbers;
    }

    private static int rank(Placeholder placeholder) {
        return placeholder.isNumbered() && placeholder.name().length() < 10
                ? Integer.parseInt(placeholder.name())
                : Integer.MAX_VALUE;
    }

    private static boolean joins(String sql, int at) {
        return at >= 0 && at < sql.length() && (Placeholder.isNamePart(sql.charAt(at)) || sql.charAt(at) == '$');
    }
}
