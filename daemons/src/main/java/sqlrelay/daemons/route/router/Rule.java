package sqlrelay.daemons.route.router;

import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import sqlrelay.config.AddressRange;
import sqlrelay.config.RouterRules;
import sqlrelay.config.RouterRules.Module;
import sqlrelay.daemons.route.Destination;
import sqlrelay.daemons.session.Client;
import sqlrelay.daemons.translate.Budget;

/** One of a router's rules, ready to match. */
final class Rule {
    final Module module;

    /** Null if it refuses what it matches. */
    final @Nullable Destination destination;

    private final int line;
    private final List<String> values;
    private final List<Pattern> patterns;
    private final boolean findsAll;

    Rule(RouterRules.Rule written, @Nullable Destination destination) {
        this.module = written.module();
        this.destination = destination;
        this.line = written.place().line();
        this.values = written.values();
        this.findsAll = values.contains(".*");
        int flags = module == Module.REGEX ? Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CASE | Pattern.DOTALL : 0;
        this.patterns = module == Module.REGEX || module == Module.CLIENTINFOLIST
                ? values.stream().map(value -> Pattern.compile(value, flags)).toList()
                : List.of();
    }

    /** Whether it takes every statement of this client's. */
    boolean takes(Client client) {
        return switch (module) {
            case REGEX -> false;
            case USERLIST ->
                values.contains("*") || values.contains(client.identity().user());
            case CLIENTIPLIST ->
                values.stream()
                        .map(AddressRange::parse)
                        .anyMatch(range -> range.contains(client.identity().address()));
            case CLIENTINFOLIST -> finds(client.label());
        };
    }

    boolean finds(String text) {
        if (findsAll) {
            return true;
        }
        Budget budget = new Budget("router");
        for (Pattern pattern : patterns) {
            budget.allowFor(text);
            if (pattern.matcher(budget.meter(text, line)).find()) {
                return true;
            }
        }
        return false;
    }
}
