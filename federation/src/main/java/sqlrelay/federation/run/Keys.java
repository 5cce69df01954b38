package sqlrelay.federation.run;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import sqlrelay.federation.algebra.Dialect;
import sqlrelay.federation.plan.Plan;
import sqlrelay.federation.sql.Template;

/** The different values of a column that another fetch waits for. It is let go as soon as there are too many. */
final class Keys {
    private static final int MOST_CHARACTERS = 1 << 20;

    private final Plan.Link link;
    private final Set<String> values = new LinkedHashSet<>();
    private final CompletableFuture<Optional<List<String>>> result = new CompletableFuture<>();
    private long characters;
    private int unfinished;

    /** So many servers supply the values. */
    Keys(Plan.Link link, int servers) {
        this.link = link;
        this.unfinished = servers;
    }

    Plan.Link link() {
        return link;
    }

    boolean isOpen() {
        return !result.isDone();
    }

    synchronized void add(String value) {
        characters += values.add(value) ? value.length() : 0;
        if (values.size() > link.mostKeys() || characters > MOST_CHARACTERS || value.indexOf('\0') >= 0) {
            giveUp();
        }
    }

    synchronized void onServerFinished() {
        if (--unfinished == 0) {
            result.complete(Optional.of(List.copyOf(values)));
        }
    }

    void giveUp() {
        result.complete(Optional.empty());
    }

    /** Whether a filter by these lets through all that a filter by the others would. Both must be complete. */
    boolean covers(Keys others) {
        return result.join().isEmpty() || (others.result.join().isPresent() && values.containsAll(others.values));
    }

    /** Waits for the keys, and gives the condition on a column. A long list may be cut short, for show. */
    String condition(String column, Dialect dialect, int mostShown) {
        Optional<List<String>> found = result.join();
        List<String> literals = found.orElse(List.of()).stream()
                .flatMap(value -> dialect
                        .literal(value, link.type())
                        .flatMap(literal -> dialect.bytewise(literal, link.type(), Template.Form.EQUALITY))
                        .stream())
                .toList();
        if (found.isEmpty() || literals.size() < found.get().size()) {
            return "(1 = 1)";
        }
        String compared = dialect == Dialect.SQLITE
                ? dialect.bytewise(column, link.type(), Template.Form.EQUALITY).orElse(column)
                : column;
        String list = literals.stream().limit(mostShown).collect(Collectors.joining(", "));
        return literals.isEmpty()
                ? "(1 = 0)"
                : "(" + compared + " IN (" + list
                        + (literals.size() > mostShown ? ", ... " + literals.size() + " keys" : "") + "))";
    }
}
