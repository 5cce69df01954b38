package sqlrelay.config;

import java.util.List;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/** The query translation modules of an instance, and the rules that involve more than one of their settings. */
public final class Translations {
    private static final List<Element> DEPTHS =
            List.of(Elements.PATTERN, Elements.NESTED_PATTERN, Elements.INNERMOST_PATTERN);

    private Translations() {}

    /** The modules, in order. Disabled ones are not read at all. */
    public static List<Section> of(Section instance) {
        return instance.children(Elements.TRANSLATION);
    }

    /** The patterns directly inside a module or a pattern. */
    public static List<Section> patternsIn(Section parent) {
        return DEPTHS.stream().flatMap(kind -> parent.children(kind).stream()).toList();
    }

    /** What a pattern looks for. */
    public static String sought(Section pattern) {
        return pattern.find(Settings.PATTERN_MATCH).orElse(pattern.get(Settings.PATTERN_FROM));
    }

    static void check(Section instance, Problems problems) {
        for (Section module : of(instance)) {
            if (module.get(Settings.TRANSLATION_MODULE).equals("normalize")
                    && !patternsIn(module).isEmpty()) {
                problems.error(module.place(), "<pattern> belongs in a translation with module=\"patterns\"");
            }
            patternsIn(module).forEach(pattern -> checkPattern(pattern, problems));
        }
    }

    private static void checkPattern(Section pattern, Problems problems) {
        List<Section> nested = patternsIn(pattern);
        if (sought(pattern).isEmpty() || pattern.find(Settings.PATTERN_MATCH).isPresent() == nested.isEmpty()) {
            problems.error(
                    pattern.place(),
                    "<pattern> needs either from=\"...\", or match=\"...\" with patterns inside it, at most three deep");
        } else if (pattern.get(Settings.PATTERN_TYPE).equals("regex")) {
            checkRegex(pattern, nested.isEmpty() ? pattern.get(Settings.PATTERN_TO) : "", problems);
        }
        nested.forEach(inner -> checkPattern(inner, problems));
    }

    private static void checkRegex(Section pattern, String replacement, Problems problems) {
        try {
            int groups = Pattern.compile(sought(pattern)).matcher("").groupCount();
            for (int at = replacement.indexOf('\\'); at >= 0; at = replacement.indexOf('\\', at + 2)) {
                if (at + 1 < replacement.length() && Character.digit(replacement.charAt(at + 1), 10) > groups) {
                    problems.error(
                            pattern.place(Settings.PATTERN_TO),
                            "to names group %c, but the expression has %d"
                                    .formatted(replacement.charAt(at + 1), groups));
                }
            }
        } catch (PatternSyntaxException e) {
            problems.error(pattern.place(), "the pattern is not a regular expression: " + e.getDescription());
        }
    }
}
