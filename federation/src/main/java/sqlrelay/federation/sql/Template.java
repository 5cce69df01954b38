package sqlrelay.federation.sql;

import java.util.function.BiFunction;
import java.util.function.IntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * SQL with holes for operands: <code>{0}</code> for the first one's value, <code>{=0}</code> for a form of it that
 * tells equal values, and <code>{&lt;0}</code> for one that sorts as it does.
 */
public final class Template {
    private static final Pattern HOLE = Pattern.compile("\\{(?:([=<]?)(\\d+))?}");

    public enum Form {
        VALUE,
        EQUALITY,
        ORDER
    }

    private Template() {}

    /** Plain holes for these operands, with commas between them. */
    public static String holes(int from, int to) {
        return holes("", from, to);
    }

    public static String holes(String mark, int from, int to) {
        return IntStream.range(from, to).mapToObj(at -> "{" + mark + at + "}").collect(Collectors.joining(", "));
    }

    /** Text that comes out of a template as it is. */
    public static String verbatim(String sql) {
        return sql.replace("{", "{}");
    }

    public static String fill(String template, BiFunction<Integer, Form, String> operand) {
        return replace(template, operand, "{");
    }

    /** Fills the holes with parts of a template. */
    public static String rewrite(String template, IntFunction<String> operand) {
        return replace(template, (index, form) -> operand.apply(index), "{}");
    }

    private static String replace(String template, BiFunction<Integer, Form, String> operand, String brace) {
        StringBuilder text = new StringBuilder();
        int copied = 0;
        for (Matcher hole = HOLE.matcher(template); hole.find(); copied = hole.end()) {
            text.append(template, copied, hole.start());
            if (hole.group(2) == null) {
                text.append(brace);
            } else {
                Form form =
                        hole.group(1).isEmpty() ? Form.VALUE : hole.group(1).equals("=") ? Form.EQUALITY : Form.ORDER;
                text.append(operand.apply(Integer.valueOf(hole.group(2)), form));
            }
        }
        return text.append(template, copied, template.length()).toString();
    }
}
