package sqlrelay.daemons.endpoints.plan;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.Map;
import sqlrelay.daemons.endpoints.Refusal;
import sqlrelay.daemons.endpoints.TableView;

/** Which of a scan's rows are wanted. */
public record Paging(long limit, long offset) {
    public static final String LIMIT = "limit";
    public static final String OFFSET = "offset";

    private static final long UNLIMITED = Long.MAX_VALUE / 2;

    public static final Paging ALL = new Paging(UNLIMITED, 0);

    /** An endpoint's own parameters of these names keep their meaning. */
    public static Paging of(TableView table, Map<String, Input> query) {
        long most = table.pageSize() > 0 ? table.pageSize() : UNLIMITED;
        return new Paging(Math.min(most, number(table, query, LIMIT, 1, most)), number(table, query, OFFSET, 0, 0));
    }

    public boolean isLimited() {
        return limit < UNLIMITED;
    }

    private static long number(TableView table, Map<String, Input> query, String name, int least, long fallback) {
        Input given = table.takes(name) ? null : query.get(name);
        if (given == null || given.bytes() == null) {
            return fallback;
        }
        String text = new String(given.bytes(), US_ASCII);
        if (!text.matches("[0-9]{1,18}") || Long.parseLong(text) < least) {
            throw new Refusal(400, "Parameter \"%s\" must be a whole number from %d.".formatted(name, least));
        }
        return Long.parseLong(text);
    }
}
