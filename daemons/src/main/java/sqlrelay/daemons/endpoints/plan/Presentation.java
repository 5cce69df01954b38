package sqlrelay.daemons.endpoints.plan;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.Column;
import sqlrelay.core.ValueType;
import sqlrelay.daemons.database.FloatText;
import sqlrelay.daemons.endpoints.Endpoint;
import sqlrelay.daemons.endpoints.format.Renderer;
import sqlrelay.daemons.session.ArrayRow;
import sqlrelay.daemons.session.Row;

/** How an endpoint shows a statement's results. It goes by the columns that come, and keeps the last renderer. */
public final class Presentation {
    /** {@code isWidened} is for a float that was selected as a double, to get all of its digits. */
    record Shown(String name, boolean isWidened) {}

    private record Made(List<Column> columns, Renderer renderer) {}

    private final Endpoint endpoint;
    private final List<Shown> shown;
    private final boolean narrows;
    private volatile @Nullable Made lastLookup;
    private volatile @Nullable Made lastList;

    /** With nothing in {@code shown}, the columns keep the statement's names. */
    Presentation(Endpoint endpoint, List<Shown> shown) {
        this.endpoint = endpoint;
        this.shown = shown;
        this.narrows = shown.stream().anyMatch(Shown::isWidened);
    }

    public Renderer renderer(List<Column> columns, boolean isList) {
        Made last = isList ? lastList : lastLookup;
        if (last != null && last.columns.equals(columns)) {
            return last.renderer;
        }
        List<Column> named = new ArrayList<>();
        for (int at = 0; at < columns.size(); at++) {
            Column column = columns.get(at);
            named.add(at < shown.size() ? Column.of(shown.get(at).name, column.type()) : column);
        }
        requireShowable(columns.stream().map(Column::type).toList(), isList);
        Endpoint.Output output = endpoint.output();
        Made made = new Made(columns, new Renderer(output.format(), named, output.contentType(), isList));
        if (isList) {
            lastList = made;
        } else {
            lastLookup = made;
        }
        return made.renderer;
    }

    public Row adjust(Row row) {
        if (!narrows) {
            return row;
        }
        byte[][] values = new byte[row.size()][];
        for (int at = 0; at < values.length; at++) {
            String wide = shown.get(at).isWidened ? row.text(at) : null;
            values[at] = wide == null
                    ? row.bytes(at)
                    : FloatText.shortest((float) Double.parseDouble(wide)).getBytes(US_ASCII);
        }
        return new ArrayRow(values);
    }

    void requireShowable(List<ValueType> types, boolean isList) {
        if (endpoint.output().format().isRaw() && (isList || types.size() != 1 || !isText(types.get(0)))) {
            throw new Mismatch(endpoint.place(), "the raw format needs one row, and one column of text or bytes");
        }
    }

    private static boolean isText(ValueType type) {
        return switch (type) {
            case BINARY, TEXT, VARCHAR, CHAR, JSON, UNKNOWN -> true;
            default -> false;
        };
    }
}
