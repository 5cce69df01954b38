package sqlrelay.daemons.firewall;

import static sqlrelay.config.FirewallSettings.OF_FILTER;
import static sqlrelay.config.FirewallSettings.OF_PATTERN;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import sqlrelay.config.Elements;
import sqlrelay.config.FirewallSettings;
import sqlrelay.config.Section;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.daemons.translate.Budget;

/** An instance's filters. Safe for any number of threads. */
final class Filters {
    /**
     * One pattern.
     *
     * @param inCode for code, where case never counts; or null
     * @param inLiterals for the value of each string literal, or null
     * @param asWritten for the whole text, or null
     */
    private record Filter(
            @Nullable Pattern inCode,
            @Nullable Pattern inLiterals,
            @Nullable Pattern asWritten,
            boolean isAnchored,
            int line,
            Refusal refusal) {}

    private final List<Filter> filters = new ArrayList<>();

    Filters(Section instance) {
        for (Section module : instance.children(Elements.FILTER)) {
            String type = module.get(FirewallSettings.FILTER_MODULE);
            if (!type.equals("patterns")) {
                add(module, module, OF_FILTER, type);
            }
            for (Section pattern : module.children(Elements.FILTER_PATTERN)) {
                add(module, pattern, OF_PATTERN, pattern.get(FirewallSettings.PATTERN_TYPE));
            }
        }
    }

    private void add(Section module, Section pattern, FirewallSettings.Match match, String type) {
        String sought = Utf8View.of(pattern.get(match.pattern()));
        String scope = pattern.find(match.scope()).orElse(module.get(OF_FILTER.scope()));
        boolean isRegex = type.equals("regex");
        // Other line ends than \n are bytes of UTF-8 characters here.
        int flags = isRegex ? Pattern.UNIX_LINES | Pattern.DOTALL : Pattern.LITERAL;
        boolean ignoresCase = type.equals("cistring") || module.get(FirewallSettings.IGNORE_CASE);
        Pattern exact = Pattern.compile(sought, flags | (ignoresCase ? Pattern.CASE_INSENSITIVE : 0));
        Pattern anyCase =
                Pattern.compile(isRegex ? sought : sought.replaceAll("\\s+", " "), flags | Pattern.CASE_INSENSITIVE);
        boolean hasQuote = sought.indexOf('\'') >= 0;
        int line = pattern.place().line();
        filters.add(new Filter(
                scope.equals("insidequotes") ? null : anyCase,
                scope.equals("insidequotes") || scope.equals("anywhere") ? exact : null,
                scope.equals("anywhere") ? exact : scope.equals("code") && hasQuote ? anyCase : null,
                isRegex && (sought.contains("^") || sought.contains("$") || sought.contains("\\A")),
                line,
                Refusal.filtered(
                        line,
                        pattern.find(match.error()).orElse(module.get(OF_FILTER.error())),
                        pattern.find(match.number()).orElse(module.get(OF_FILTER.number())))));
    }

    boolean isEmpty() {
        return filters.isEmpty();
    }

    /** The refusal of the first filter that matches. It throws if one takes too many steps. */
    @Nullable
    Refusal check(String sql, List<Statement> statements) {
        if (filters.isEmpty()) {
            return null;
        }
        List<CodeView> views = statements.stream().map(CodeView::of).toList();
        List<String> commented = statements.stream()
                .map(Statement::tokens)
                .distinct()
                .map(CodeView::withComments)
                .toList();
        Budget budget = new Budget("filter");
        for (Filter filter : filters) {
            budget.allowFor(sql);
            try {
                if (inCode(filter, views, commented, budget)
                        || (filter.asWritten != null && finds(filter.asWritten, sql, filter, budget))
                        || inLiterals(filter, statements, budget)) {
                    return filter.refusal;
                }
            } catch (StackOverflowError tooDeep) { // Java's matcher recurses for each repetition of a group.
                throw budget.spent(filter.line);
            }
        }
        return null;
    }

    private static boolean inCode(Filter filter, List<CodeView> views, List<String> commented, Budget budget) {
        Pattern pattern = filter.inCode;
        if (pattern == null) {
            return false;
        }
        for (CodeView view : views) {
            Matcher matcher = pattern.matcher(budget.meter(view.text(), filter.line));
            if (matcher.find()) {
                return true;
            }
            for (CodeView.Span inner : filter.isAnchored ? view.inner() : List.<CodeView.Span>of()) {
                if (matcher.region(inner.start(), inner.end()).lookingAt()) {
                    return true;
                }
            }
        }
        return commented.stream().anyMatch(text -> finds(pattern, text, filter, budget));
    }

    private static boolean inLiterals(Filter filter, List<Statement> statements, Budget budget) {
        Pattern pattern = filter.inLiterals;
        if (pattern == null) {
            return false;
        }
        for (Statement statement : statements) {
            for (int at = 0; at < statement.size(); at++) {
                if (statement.kind(at) == TokenKind.STRING && finds(pattern, statement.value(at), filter, budget)) {
                    return true;
                }
            }
        }
        return false;
    }

    private static boolean finds(Pattern pattern, String text, Filter filter, Budget budget) {
        return pattern.matcher(budget.meter(text, filter.line)).find();
    }
}
