package sqlrelay.daemons.cache;

import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import sqlrelay.config.CacheConfig;
import sqlrelay.core.sql.Utf8View;

/** Which reads the operator wants cached, and for how long. */
final class Rules {
    private record Rule(Predicate<String> tables, Predicate<String> statements, Duration ttl) {}

    private static final int ANY_CASE = Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CASE | Pattern.DOTALL;

    private final Predicate<String> excepted;
    private final List<Rule> rules;

    Rules(CacheConfig config) {
        excepted = anyOf(config.except());
        rules = config.rules().stream()
                .map(rule -> new Rule(
                        anyOf(rule.tables()),
                        Pattern.compile(rule.pattern(), ANY_CASE).asPredicate(),
                        rule.ttl()))
                .toList();
    }

    /** A query of no table is never cached: it is most likely meant to see whether the database is there. */
    @Nullable
    Plan planFor(String fingerprint, Set<String> tables) {
        if (tables.isEmpty() || tables.stream().anyMatch(excepted)) {
            return null;
        }
        for (Rule rule : rules) {
            if (tables.stream().allMatch(rule.tables()) && rule.statements().test(fingerprint)) {
                return rule.ttl().isZero() ? null : new Plan(fingerprint, tables, rule.ttl());
            }
        }
        return null;
    }

    /** Matches raw names against names in which a star stands for any characters. */
    static Predicate<String> anyOf(List<String> names) {
        String expression = names.stream()
                .map(name ->
                        Arrays.stream(name.split("\\*", -1)).map(Pattern::quote).collect(Collectors.joining(".*")))
                .collect(Collectors.joining("|"));
        Predicate<String> matches = Pattern.compile(expression, ANY_CASE).asMatchPredicate();
        return table -> matches.test(Utf8View.toText(table));
    }
}
