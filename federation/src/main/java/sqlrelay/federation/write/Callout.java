package sqlrelay.federation.write;

import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import sqlrelay.federation.value.Type;

/** Something that the engine leaves to Java, or through Java to a PostgreSQL source. */
public sealed interface Callout {
    /**
     * NULL if any argument is.
     *
     * @param otherwise for the rows at hand if the code refuses one of them, or null
     */
    record InJava(
            Function<List<String>, String> code,
            List<Type> arguments,
            Type result,
            @Nullable OnServer otherwise) implements Callout {
        InJava(Function<List<String>, String> code, List<Type> arguments, Type result) {
            this(code, arguments, result, null);
        }
    }

    /** The template has a hole for each argument. */
    record OnServer(int home, String template, List<Type> arguments, Type result) implements Callout {}

    /** A value's place in the order of all the values of its type that the query meets. */
    record Rank(Type type) implements Callout {}
}
