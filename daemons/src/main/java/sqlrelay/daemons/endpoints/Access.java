package sqlrelay.daemons.endpoints;

import java.util.List;
import sqlrelay.config.Place;

/**
 * One way to reach a table's rows, from either spelling.
 *
 * @param index the index's name; empty for the primary key, and for a scan in no order
 */
public record Access(Place place, Kind kind, String index, List<Condition> conditions, boolean isDescending) {
    /** In rising order of precedence. */
    public enum Kind {
        PRIMARY_KEY,
        UNIQUE_INDEX,
        FULL_SCAN,
        ORDERED_INDEX
    }

    /**
     * A comparison of a column.
     *
     * @param column empty for the index's column at the condition's own position
     * @param operand a parameter's name, or a constant's text
     */
    public record Condition(Place place, String column, String operator, String operand, boolean isConstant) {}

    public boolean isLookup() {
        return kind == Kind.PRIMARY_KEY || kind == Kind.UNIQUE_INDEX;
    }

    public List<String> parameters() {
        return conditions.stream()
                .filter(condition -> !condition.isConstant)
                .map(Condition::operand)
                .toList();
    }

    /** Whether it applies whatever the request says. */
    public boolean isFixed() {
        return kind == Kind.ORDERED_INDEX && conditions.stream().anyMatch(Condition::isConstant);
    }
}
