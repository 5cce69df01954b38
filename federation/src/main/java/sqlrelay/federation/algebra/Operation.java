package sqlrelay.federation.algebra;

import static java.util.Objects.requireNonNull;

import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import sqlrelay.federation.sql.Template;
import sqlrelay.federation.value.Type;

/**
 * An operator or function on operands of known types, and the allow-list of where it may run: a source gets it only if
 * it has a form in that source's dialect. Without a form for the engine it is computed in Java, and without code for
 * that by a PostgreSQL source.
 *
 * @param forms a {@link Template} for each dialect that gives PostgreSQL's results
 * @param code from the operands' texts to the result's, for a strict operation
 * @param home the only source that can run it, or {@link Type#ANY_SOURCE}
 */
public record Operation(
        Map<Dialect, String> forms, @Nullable Function<List<String>, String> code, Set<Trait> traits, int home)
        implements Meaning {
    public enum Trait {
        /** NULL if any operand is. */
        STRICT,
        /** Fails on some values, so it must not see rows that a join or filter would have removed. */
        FALLIBLE,
        VOLATILE,
        /** Depends on the database's locale. */
        LOCAL,
        /** Works on values of any type. */
        TYPELESS,
        /** {@code =}, on two operands or on the first and each of the others. */
        EQUALITY,
        /** Gives its operand's value and text. */
        RELABEL
    }

    public static Operation of(String postgres, Trait... traits) {
        return new Operation(Map.of(Dialect.POSTGRES, postgres), null, Set.of(traits), Type.ANY_SOURCE);
    }

    /** One that the engine, MySQL and SQLite write as PostgreSQL does. */
    public static Operation common(String template, Trait... traits) {
        return of(template, traits).in(template, Dialect.ENGINE, Dialect.MYSQL, Dialect.SQLITE);
    }

    public Operation in(String template, Dialect... dialects) {
        Map<Dialect, String> more = new EnumMap<>(forms);
        for (Dialect dialect : dialects) {
            more.put(dialect, template);
        }
        return new Operation(more, code, traits, home);
    }

    public Operation inEngine(String template) {
        return in(template, Dialect.ENGINE);
    }

    public Operation computed(Function<List<String>, String> function) {
        return new Operation(forms, function, traits, home);
    }

    public Operation at(int source) {
        return new Operation(forms, code, traits, source);
    }

    public boolean is(Trait trait) {
        return traits.contains(trait);
    }

    public String postgres() {
        return requireNonNull(forms.get(Dialect.POSTGRES));
    }

    @Override
    public String digest() {
        return forms.getOrDefault(Dialect.POSTGRES, forms.toString());
    }
}
