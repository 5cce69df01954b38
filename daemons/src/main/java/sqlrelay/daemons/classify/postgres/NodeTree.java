package sqlrelay.daemons.classify.postgres;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import sqlrelay.daemons.classify.Effect;

/**
 * Reads a {@code pg_node_tree}, the form in which the catalog keeps views, defaults and other parsed expressions.
 * Asking the server to turn one back into SQL would lock the tables that it names.
 */
final class NodeTree {
    private static final Pattern CONSTANT = Pattern.compile("\\{CONST :consttype (\\d+) [^\\[]*+\\[ ([-\\d ]*+)]}");
    private static final String BOOL = "16";
    private static final String TEXT = "25";
    private static final String REGCLASS = "2205";
    private static final int HEADER_BYTES = 4;

    private NodeTree() {}

    static void read(String tree, Map<Long, Routine> routines, Code code) {
        Set<Use> uses = EnumSet.of(Use.READ);
        Set<Long> relations = new HashSet<>();
        for (int at = tree.indexOf(" :"); at >= 0; at = tree.indexOf(" :", at + 1)) {
            int value = tree.indexOf(' ', at + 1) + 1;
            String field = value == 0 ? "" : tree.substring(at + 2, value - 1);
            switch (field) {
                case "funcid", "aggfnoid", "winfnoid", "tsmhandler" -> call(tree, value, routines, code);
                case "opfuncid" -> code.link(Use.APPLY, number(tree, value));
                case "resulttype" -> code.link(Use.COERCE, number(tree, value));
                case "relid" -> relations.add(number(tree, value));
                case "commandType" -> uses.addAll(writes(number(tree, value)));
                case "onConflictSet" -> uses.addAll(tree.startsWith("(", value) ? List.of(Use.UPDATE) : List.of());
                case "rowMarks" -> code.unproven |= tree.startsWith("(", value);
                case "conditionname" -> code.add(Effect.NOTIFIES);
                default -> code.unrepeatable |= !Repeatable.isField(field, tree, value);
            }
        }
        code.unproven |= uses.size() > 1;
        // Which relation a rule's action writes is not told apart from those that it reads.
        relations.forEach(relation -> uses.forEach(use -> code.link(use, relation)));
    }

    private static List<Use> writes(long commandType) {
        return switch ((int) commandType) {
            case 2 -> List.of(Use.UPDATE, Use.DEFAULTS);
            case 3 -> List.of(Use.INSERT);
            case 4 -> List.of(Use.DELETE);
            case 5 -> List.of(Use.INSERT, Use.UPDATE, Use.DELETE);
            default -> List.of();
        };
    }

    private static void call(String tree, int at, Map<Long, Routine> routines, Code code) {
        long oid = number(tree, at);
        code.link(Use.CALL, oid);
        Routine routine = routines.get(oid);
        if (routine != null && routine.isBuiltIn()) {
            BuiltIns.call(routine.name(), index -> argument(tree, at, index), Context.body(code));
        }
    }

    private static Argument argument(String tree, int call, int index) {
        int list = tree.indexOf(" :args ", call) + " :args ".length();
        if (!tree.startsWith("(", list)) {
            return Argument.UNKNOWN;
        }
        List<Integer> starts = new ArrayList<>();
        int depth = 0;
        for (int at = list + 1; at < tree.length() && (depth > 0 || tree.charAt(at) != ')'); at++) {
            char c = tree.charAt(at);
            if (c == '\\') {
                at++;
            } else if (c == '}') {
                depth--;
            } else if (c == '{' && depth++ == 0) {
                starts.add(at);
            }
            if (starts.size() > index) {
                return constant(tree, starts.get(index));
            }
        }
        return Argument.UNKNOWN;
    }

    private static Argument constant(String tree, int start) {
        Matcher constant = CONSTANT.matcher(tree).region(start, tree.indexOf('}', start) + 1);
        if (!constant.matches()) {
            return Argument.UNKNOWN;
        }
        StringBuilder bytes = new StringBuilder();
        for (String signed : constant.group(2).trim().split(" ", -1)) {
            bytes.append((char) (Integer.parseInt(signed) & 0xff));
        }
        return switch (constant.group(1)) {
            case BOOL -> Argument.constant(String.valueOf(bytes.chars().anyMatch(b -> b != 0)));
            case TEXT -> Argument.constant(bytes.substring(Math.min(HEADER_BYTES, bytes.length())));
            case REGCLASS -> new Argument(Argument.Kind.OBJECT, "", littleEndian(bytes));
            default -> Argument.UNKNOWN;
        };
    }

    /** On a big-endian server this names no sequence, which counts as drawing from an unknown one. */
    private static long littleEndian(CharSequence bytes) {
        long value = 0;
        for (int i = Integer.BYTES - 1; i >= 0; i--) {
            value = value << 8 | bytes.charAt(i);
        }
        return value;
    }

    private static long number(String tree, int from) {
        long value = 0;
        for (int at = from; at < tree.length() && Character.isDigit(tree.charAt(at)); at++) {
            value = value * 10 + tree.charAt(at) - '0';
        }
        return value;
    }
}
