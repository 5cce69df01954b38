package sqlrelay.federation.algebra;

import java.util.List;
import org.apache.calcite.rel.RelNode;
import org.jspecify.annotations.Nullable;

/**
 * What a call in a plan stands for. Calcite sees all of these as opaque functions, so none of its rules about types,
 * padding or rounding, which are not PostgreSQL's, can apply.
 */
public sealed interface Meaning
        permits Meaning.Constant,
                Meaning.Parameter,
                Meaning.Outer,
                Meaning.Subquery,
                Meaning.KeyFilter,
                Meaning.Pending,
                Operation {
    /** A text that is the same for equal meanings only. */
    default String digest() {
        return toString();
    }

    /** A value as PostgreSQL writes it, or NULL. */
    record Constant(@Nullable String text) implements Meaning {
        @Override
        public String digest() {
            return Dialect.ENGINE.quoted(text);
        }
    }

    /** A bound value, which is filled in for each run. */
    record Parameter(int index) implements Meaning {}

    /** A value that an enclosing query passes in. */
    record Outer(int id) implements Meaning {}

    /**
     * A subquery. The call's last operands are the values for its outer references, so that Calcite's rules see which
     * columns it needs; IN has the value that it looks for before them.
     */
    record Subquery(Use use, RelNode plan, List<Integer> outerIds) implements Meaning {
        public enum Use {
            SCALAR,
            EXISTS,
            IN
        }

        @Override
        public String digest() {
            return use + "#" + plan.getId();
        }
    }

    /** True if its operand is among the keys that another part of the query has found, or if there are too many. */
    record KeyFilter(int link) implements Meaning {}

    /** A call of an aggregate or window function, until the binder gives it a node of its own. */
    record Pending(Aggregation function, boolean isDistinct, Windows.@Nullable Shape window) implements Meaning {
        @Override
        public String digest() {
            return function.getName() + isDistinct + window;
        }
    }
}
