package sqlrelay.daemons.replication.plan;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The code that PostgreSQL runs although no statement calls it: casts, operators, checks, generated columns and the like.
 * Which of it runs is decided by types, which the relay doesn't infer. So each piece has cues: the names of all types,
 * tables and functions that could bring it into play. It is judged by its body, whatever is declared, and only the pieces
 * that may do otherwise on another server are kept.
 */
final class HiddenCode {
    /** How a name is met. Each sets off all that those before it do. */
    enum Use {
        READ,
        MENTION,
        WRITE
    }

    /** @param isCheck whether its value is stored nowhere. It can then only fail, and that is noticed */
    private record Cued(String cue, String code, Use least, boolean isCheck) {}

    private final List<Cued> unjudged = new ArrayList<>();
    private final Map<String, List<Cued>> byCue = new HashMap<>();

    /** @param cue a name, an operator's symbol, or empty for any text */
    void add(String cue, String code, Use least, boolean isCheck) {
        unjudged.add(new Cued(cue, code, least, isCheck));
    }

    /** A piece may matter only because it sets off another, so this goes on until no more are found. */
    void judge(Catalog catalog) {
        boolean hasGrown = true;
        while (hasGrown) {
            Map<List<Object>, Effects> trials = new HashMap<>();
            hasGrown = unjudged.removeIf(piece -> {
                Effects effects = trials.computeIfAbsent(
                        List.of(piece.code(), piece.isCheck()),
                        key -> Effects.of(piece.code(), piece.isCheck(), catalog));
                return (piece.isCheck() ? effects.stores() : effects.varies())
                        && byCue.computeIfAbsent(piece.cue(), cue -> new ArrayList<>())
                                .add(piece);
            });
        }
        unjudged.clear();
    }

    boolean isEmpty() {
        return byCue.isEmpty();
    }

    Stream<String> cuedBy(String name, Use use) {
        return byCue.getOrDefault(name, List.of()).stream()
                .filter(piece -> piece.least().compareTo(use) <= 0)
                .map(Cued::code);
    }

    /** The cues that a text has at this place. */
    Stream<String> symbolsAt(String sql, int start) {
        return byCue.keySet().stream().filter(cue -> sql.startsWith(cue, start));
    }

    Stream<String> cues() {
        return byCue.keySet().stream();
    }
}
