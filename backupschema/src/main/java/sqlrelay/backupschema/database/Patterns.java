package sqlrelay.backupschema.database;

import java.util.Arrays;
import java.util.List;

/** Chooses objects by {@code name} or {@code schema.name}, with {@code *} and {@code ?}, in any letter case. */
public record Patterns(List<String> includes, List<String> excludes) {
    boolean includes(String schema, String name) {
        return includes.isEmpty() || includes.stream().anyMatch(pattern -> matches(pattern, schema, name));
    }

    boolean excludes(String schema, String name) {
        return excludes.stream().anyMatch(pattern -> matches(pattern, schema, name));
    }

    boolean chooses(String schema, String name) {
        return includes(schema, name) && !excludes(schema, name);
    }

    static boolean matches(String pattern, String schema, String name) {
        return matches(pattern, name) || (!schema.isEmpty() && matches(pattern, schema + "." + name));
    }

    /** Goes back only to the last star, so no pattern is slow. */
    static boolean matches(String pattern, String text) {
        int[] wanted = pattern.codePoints().map(Character::toLowerCase).toArray();
        int[] given = text.codePoints().map(Character::toLowerCase).toArray();
        int at = 0;
        int afterStar = -1;
        int starEnd = 0;
        for (int next = 0; next < given.length; ) {
            if (at < wanted.length && wanted[at] == '*') {
                afterStar = ++at;
                starEnd = next;
            } else if (at < wanted.length && (wanted[at] == '?' || wanted[at] == given[next])) {
                at++;
                next++;
            } else if (afterStar >= 0) {
                at = afterStar;
                next = ++starEnd;
            } else {
                return false;
            }
        }
        return Arrays.stream(wanted, at, wanted.length).allMatch(rest -> rest == '*');
    }
}
