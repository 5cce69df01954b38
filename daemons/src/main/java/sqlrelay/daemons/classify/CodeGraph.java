package sqlrelay.daemons.classify;

import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/**
 * A catalog as a graph: each use of each object runs some code, which uses other objects. An object's code is read when
 * a statement first reaches it. Safe for any number of threads.
 *
 * @param <L> one use of one object
 * @param <C> the code that it runs
 */
public final class CodeGraph<L, C> {
    private final Function<L, C> reader;
    private final Map<L, C> codes = new ConcurrentHashMap<>();

    public CodeGraph(Function<L, C> reader) {
        this.reader = reader;
    }

    /** Visits this code and all that it reaches, each once. The visitor answers with what a piece of code uses. */
    public void walk(C start, Function<C, Collection<L>> visitor) {
        Set<L> seen = new HashSet<>();
        Deque<C> pending = new ArrayDeque<>(List.of(start));
        while (!pending.isEmpty()) {
            for (L link : visitor.apply(pending.remove())) {
                if (seen.add(link)) {
                    pending.add(codes.computeIfAbsent(link, reader));
                }
            }
        }
    }
}
