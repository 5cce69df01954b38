package sqlrelay.daemons.translate;

import java.util.BitSet;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import sqlrelay.config.Section;
import sqlrelay.config.Settings;
import sqlrelay.config.Translations;
import sqlrelay.core.sql.Lexer;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.core.sql.Utf8View;

/** One {@code <pattern>}: it replaces each match, or hands it to the patterns inside it. */
final class Rewrite implements Translator.Step {
    private enum Scope {
        /** A match may take in whole string literals, but never a part of one. */
        CODE,
        OUTSIDE_QUOTES,
        INSIDE_QUOTES,
        ANYWHERE
    }

    private final Pattern sought;
    private final String replacement;
    private final boolean regex;
    private final boolean global;
    private final Scope scope;
    private final List<Rewrite> nested;
    private final int line;

    Rewrite(Section pattern) {
        this(
                pattern,
                switch (pattern.get(Settings.PATTERN_SCOPE)) {
                    case "anywhere" -> Scope.ANYWHERE;
                    case "outsidequotes" -> Scope.OUTSIDE_QUOTES;
                    case "insidequotes" -> Scope.INSIDE_QUOTES;
                    default -> Scope.CODE;
                });
    }

    private Rewrite(Section pattern, Scope scope) {
        String type = pattern.get(Settings.PATTERN_TYPE);
        this.regex = type.equals("regex");
        // Other line ends than \n are bytes of UTF-8 characters here.
        int flags =
                regex ? Pattern.UNIX_LINES : Pattern.LITERAL | (type.equals("cistring") ? Pattern.CASE_INSENSITIVE : 0);
        this.sought = Pattern.compile(Utf8View.of(Translations.sought(pattern)), flags);
        this.replacement = Utf8View.of(pattern.get(Settings.PATTERN_TO));
        this.global = !regex || pattern.get(Settings.PATTERN_GLOBAL);
        this.scope = scope;
        this.nested = Translations.patternsIn(pattern).stream()
                .map(inner -> new Rewrite(inner, scope == Scope.CODE ? scope : Scope.ANYWHERE))
                .toList();
        this.line = pattern.place().line();
    }

    @Override
    public String apply(String sql, LexicalRules rules, Budget budget) {
        budget.allowFor(sql);
        try {
            return new Pass(sql, rules, budget).run();
        } catch (StackOverflowError tooDeep) { // Java's matcher recurses for each repetition of a group.
            throw budget.spent(line);
        }
    }

    private final class Pass {
        private final String sql;
        private final LexicalRules rules;
        private final Budget budget;
        private final Matcher matcher;
        private final StringBuilder out = new StringBuilder();
        /** The positions between two characters of one literal. */
        private final BitSet inLiteral = new BitSet(0);

        private int copied;
        private boolean replaced;

        Pass(String sql, LexicalRules rules, Budget budget) {
            this.sql = sql;
            this.rules = rules;
            this.budget = budget;
            this.matcher = sought.matcher(budget.meter(sql, line));
        }

        String run() {
            if (scope != Scope.INSIDE_QUOTES && !regex && !matcher.find()) {
                return sql;
            }
            matcher.useAnchoringBounds(scope == Scope.INSIDE_QUOTES).useTransparentBounds(scope != Scope.INSIDE_QUOTES);
            int from = 0;
            Lexer lexer = new Lexer(sql, rules);
            while (scope != Scope.ANYWHERE && lexer.next() != TokenKind.END) {
                if (lexer.kind() != TokenKind.STRING) {
                    continue;
                }
                if (scope == Scope.CODE) {
                    inLiteral.set(lexer.start() + 1, lexer.end());
                } else if (scope == Scope.OUTSIDE_QUOTES) {
                    replaceIn(from, lexer.start());
                    from = lexer.end();
                } else if (!lexer.unterminated()) {
                    replaceInContents(lexer);
                }
            }
            if (scope != Scope.INSIDE_QUOTES) {
                replaceIn(from, sql.length());
            }
            return replaced ? out.append(sql, copied, sql.length()).toString() : sql;
        }

        private void replaceInContents(Lexer literal) {
            char quote = sql.charAt(literal.end() - 1);
            int opening = sql.indexOf(quote, literal.start() + (quote == '$' ? 1 : 0)) + 1;
            replaceIn(opening, literal.end() - (quote == '$' ? opening - literal.start() : 1));
        }

        private void replaceIn(int from, int to) {
            matcher.region(from, to);
            while ((global || !replaced) && matcher.find()) {
                int start = matcher.start();
                if (!inLiteral.get(start) && !inLiteral.get(matcher.end())) {
                    out.append(sql, copied, start);
                    appendReplacement();
                    copied = matcher.end();
                    replaced = true;
                } else if (start < to) {
                    matcher.region(inLiteral.get(start) ? inLiteral.nextClearBit(start) : start + 1, to);
                }
            }
        }

        private void appendReplacement() {
            if (!nested.isEmpty()) {
                String part = matcher.group();
                for (Rewrite inner : nested) {
                    part = inner.apply(part, rules, budget);
                }
                out.append(part);
                return;
            }
            for (int at = 0; at < replacement.length(); at++) {
                char next = at + 1 < replacement.length() ? replacement.charAt(at + 1) : ' ';
                boolean escapes = regex && replacement.charAt(at) == '\\';
                if (escapes && next >= '0' && next <= '9') {
                    String group = matcher.group(replacement.charAt(++at) - '0');
                    out.append(group == null ? "" : group);
                } else {
                    out.append(replacement.charAt(escapes && next == '\\' ? ++at : at));
                }
            }
        }
    }
}
