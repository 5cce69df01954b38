package sqlrelay.federation.write;

import org.jspecify.annotations.Nullable;
import sqlrelay.federation.algebra.Dialect;
import sqlrelay.federation.value.Type;

/** The parts of a plan's SQL that are filled in for each run. They are set off by NUL, which no SQL can contain. */
public final class Holes {
    static final String RUN = "\0r\0";

    /** What one run puts in the holes. */
    public interface Filling {
        /** The number that tells this run's callouts from those of others. */
        long run();

        /** The text of a bound value. */
        @Nullable
        String parameter(int index, Type type);

        /** What to write for a filter of this column by another part's keys. */
        String keyFilter(int link, String column);
    }

    private Holes() {}

    static String parameter(int index, Type type) {
        return "\0p" + index + " " + type.kind() + "\0";
    }

    static String keyFilter(int link, String column) {
        return "\0(\0" + column + "\0)" + link + "\0";
    }

    public static String fill(String sql, Dialect dialect, Filling filling) {
        String[] parts = sql.split("\0", -1);
        StringBuilder text = new StringBuilder(parts[0]);
        int columnStart = 0;
        for (int at = 1; at < parts.length; at += 2) {
            String argument = parts[at].substring(1);
            switch (parts[at].charAt(0)) {
                case 'r' -> text.append(filling.run());
                case 'p' -> {
                    int space = argument.indexOf(' ');
                    Type type = Type.of(Type.Kind.valueOf(argument.substring(space + 1)));
                    String value = filling.parameter(Integer.parseInt(argument.substring(0, space)), type);
                    text.append(dialect.literal(value, type).orElseThrow());
                }
                case '(' -> columnStart = text.length();
                default ->
                    text.replace(
                            columnStart,
                            text.length(),
                            filling.keyFilter(Integer.parseInt(argument), text.substring(columnStart)));
            }
            text.append(parts[at + 1]);
        }
        return text.toString();
    }
}
