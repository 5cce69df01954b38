package sqlrelay.daemons.translate;

import java.util.ArrayList;
import java.util.List;
import sqlrelay.config.InstanceConfig;
import sqlrelay.config.Section;
import sqlrelay.config.Settings;
import sqlrelay.config.Translations;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.daemons.sharing.session.Sharing;

/**
 * An instance's query translations, which each front end applies once, to a statement as its client wrote it. Safe for
 * any number of threads.
 */
public final class Translator {
    /** One rewriting of the Latin-1 view of a text. */
    interface Step {
        String apply(String sql, LexicalRules rules, Budget budget);
    }

    private final List<Step> steps = new ArrayList<>();
    private final int longestSql;

    public Translator(InstanceConfig config) {
        longestSql = Sharing.of(config).longestSql();
        for (Section module : Translations.of(config.section())) {
            if (module.get(Settings.TRANSLATION_MODULE).equals("normalize")) {
                steps.add(new Normalizer(module));
            }
            Translations.patternsIn(module).forEach(pattern -> steps.add(new Rewrite(pattern)));
        }
    }

    public boolean isEmpty() {
        return steps.isEmpty();
    }

    /** Throws if a pattern takes too long over it. */
    public String translate(String sql, LexicalRules rules) {
        return isEmpty() ? sql : Utf8View.toText(translateView(Utf8View.of(sql), rules));
    }

    String translateView(String view, LexicalRules rules) {
        Budget budget = new Budget("translation pattern");
        String sql = view;
        for (Step step : steps) {
            sql = step.apply(sql, rules, budget);
        }
        return sql;
    }

    int longestSql() {
        return longestSql;
    }
}
