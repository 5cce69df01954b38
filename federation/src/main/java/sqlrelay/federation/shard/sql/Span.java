package sqlrelay.federation.shard.sql;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;
import sqlrelay.core.sql.TokenKind;

/** A run of a statement's tokens. Positions count from the span's start, and one outside it holds no token. */
public record Span(Tokens tokens, int from, int to) {
    public int size() {
        return to - from;
    }

    public boolean isEmpty() {
        return to == from;
    }

    public TokenKind kind(int at) {
        return holds(at) ? tokens.get(from + at).kind() : TokenKind.END;
    }

    /** A keyword in lower case, or a symbol or operator; for any other token, empty. */
    public String word(int at) {
        return holds(at) ? tokens.get(from + at).word() : "";
    }

    /** An identifier as the server looks it up; for any other token, empty. */
    public String name(int at) {
        return holds(at) ? tokens.get(from + at).name() : "";
    }

    /** Whether these words stand here, in order. */
    public boolean has(int at, String... words) {
        for (int index = 0; index < words.length; index++) {
            if (!word(at + index).equals(words[index])) {
                return false;
            }
        }
        return true;
    }

    public boolean isAny(int at, String... words) {
        return List.of(words).contains(word(at));
    }

    public Span sub(int start, int end) {
        int last = Math.max(0, Math.min(end, size()));
        return new Span(tokens, from + Math.max(0, Math.min(start, last)), from + last);
    }

    public Span after(int start) {
        return sub(start, size());
    }

    /** This span, less these words if it starts with them. */
    public Span skipping(String... words) {
        return has(0, words) ? after(words.length) : this;
    }

    /** The position after this token, or after the brackets or the CASE that it opens. */
    public int next(int at) {
        return holds(at) ? Math.min(size(), tokens.closer(from + at) + 1 - from) : size();
    }

    /** The contents of the brackets that open here. */
    public Span inside(int at) {
        return sub(at + 1, next(at) - 1);
    }

    /** This span, less any parentheses around all of it. */
    public Span bare() {
        Span inner = this;
        while (inner.has(0, "(") && inner.next(0) == inner.size()) {
            inner = inner.inside(0);
        }
        return inner;
    }

    /** The first position outside brackets that passes the test, or the size. */
    public int find(IntPredicate test) {
        int at = 0;
        while (at < size() && !test.test(at)) {
            at = next(at);
        }
        return at;
    }

    public int find(String... words) {
        return find(at -> has(at, words));
    }

    /** Whether these words stand outside brackets. */
    public boolean contains(String... words) {
        return find(words) < size();
    }

    /** Whether any of these words or names stands at any depth. */
    public boolean mentions(String... names) {
        List<String> sought = List.of(names);
        for (int at = 0; at < size(); at++) {
            if (sought.contains(name(at))) {
                return true;
            }
        }
        return false;
    }

    /** Whether a span of the same statement lies within this one. */
    public boolean encloses(Span part) {
        return part.from >= from && part.to <= to;
    }

    /** The parts between the commas that stand outside brackets. */
    public List<Span> items() {
        List<Span> items = new ArrayList<>();
        for (Span rest = this; !rest.isEmpty(); ) {
            int comma = rest.find(",");
            items.add(rest.sub(0, comma));
            rest = rest.after(comma + 1);
        }
        return items;
    }

    /** The names joined by dots with which this starts. */
    public Span path() {
        int end = name(0).isEmpty() ? 0 : 1;
        while (end > 0 && has(end, ".") && !name(end + 1).isEmpty()) {
            end += 2;
        }
        return sub(0, end);
    }

    /** Of a path: its last name. */
    public String lastName() {
        return name(size() - 1);
    }

    /** Of a path: the name before its last, or empty. */
    public String qualifier() {
        return name(size() - 3);
    }

    /** Where it starts in the statement's text. */
    public int start() {
        return from < tokens.count() ? tokens.get(from).start() : tokens.end();
    }

    public int end() {
        return isEmpty() ? start() : tokens.get(to - 1).end();
    }

    public String text() {
        return tokens.sql().substring(start(), end());
    }

    private boolean holds(int at) {
        return at >= 0 && at < size();
    }
}
