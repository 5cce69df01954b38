package sqlrelay.daemons.endpoints.format;

import static sqlrelay.daemons.endpoints.format.Json.object;

import java.util.List;
import java.util.Map;
import sqlrelay.daemons.endpoints.format.Format.Piece;

/** Shows a format as the section that defines it, or as what that compiles to. */
public final class FormatDump {
    private static final Json.Verbatim NULL = new Json.Verbatim("null");

    private FormatDump() {}

    public static Page source(Format format) {
        return Page.of(
                format.isRaw()
                        ? ""
                        : "<ResultFormat \"%s\">\n  %s\n</ResultFormat>\n"
                                .formatted(format.name(), String.join("\n  ", format.source())));
    }

    public static Page compiled(Format format) {
        Map<String, Object> dump = object(
                "is_internal", format.isBuiltIn(),
                "can_override", format.isBuiltIn() && !format.isRaw(),
                "is_raw", format.isRaw());
        if (!format.isRaw()) {
            Object core = format.row() == null ? NULL : row(format.row());
            Format.Scan scan = format.scan();
            if (scan != null) {
                core = loop(scan.name(), List.of(scan.head()), core, scan.separator(), List.of(scan.tail()));
            }
            dump.putAll(object("begin", format.begin(), "end", format.end(), "core", List.of(core)));
        }
        if (format.header() != null) {
            dump.put("header", row(format.header()));
        }
        return Json.page(object(format.name(), dump));
    }

    private static Object row(Format.Row row) {
        Format.Item item = row.item();
        Object core = item == null
                ? NULL
                : object(
                        "fmt",
                        pieces(item.pieces()),
                        "null_fmt",
                        pieces(item.ifNull() == null ? item.pieces() : item.ifNull()));
        return loop(row.name(), pieces(row.head()), core, row.separator(), pieces(row.tail()));
    }

    private static Object loop(String name, List<?> begin, Object core, String separator, List<?> end) {
        return object(name, object("begin", begin, "core", core, "sep", separator, "end", end));
    }

    private static List<Object> pieces(List<Piece> pieces) {
        return pieces.stream()
                .<Object>map(piece ->
                        piece.isLiteral() ? piece.text() : object("item", piece.text(), "flags", piece.flags()))
                .toList();
    }
}
