package sqlrelay.daemons.endpoints.format;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import sqlrelay.config.Names;
import sqlrelay.config.Place;
import sqlrelay.daemons.endpoints.format.Format.Piece;

/** Reads the lines of a {@code <ResultFormat>} section. */
public final class FormatReader {
    private static final String QUOTED = "('(?:[^'\\\\]++|\\\\.)*+'|\"(?:[^\"\\\\]++|\\\\.)*+\")";
    private static final Pattern LINE = Pattern.compile(
            "(\\w++)\\h++([^\\h=]++)\\h*+=\\h*+" + QUOTED + "(?:\\h*+(?i:or)\\h*+" + QUOTED + ")?\\h*+");
    private static final List<String> KINDS = List.of("format", "scan", "row", "header", "record");
    private static final Set<String> RESERVED = Set.of("name", "value");
    private static final String FLAGS = "Qqjxkcr";
    private static final String REPEAT = "...";

    private record Line(
            Place place,
            String kind,
            String name,
            List<Piece> pieces,
            @Nullable List<Piece> ifNull) {}

    /** A template, cut at its reference to another object and at the dots that follow it. */
    private record Parts(List<Piece> head, @Nullable Line core, String separator, List<Piece> tail) {}

    private final String name;
    private final Place place;
    private final BiConsumer<Place, String> errors;
    private final List<String> source = new ArrayList<>();
    private final Map<String, Line> objects = new LinkedHashMap<>();
    private @Nullable Line main;
    private @Nullable Line header;

    public FormatReader(String name, Place place, BiConsumer<Place, String> errors) {
        this.name = name;
        this.place = place;
        this.errors = errors;
    }

    public void add(String text, Place at) {
        source.add(text);
        Matcher match = LINE.matcher(text);
        if (!match.matches()) {
            errors.accept(at, "expected KIND name = 'template'");
            return;
        }
        String kind = match.group(1).toLowerCase(Locale.ROOT);
        String ifNull = match.group(4);
        Line line = new Line(
                at, kind, match.group(2), pieces(match.group(3), at), ifNull == null ? null : pieces(ifNull, at));
        if (!KINDS.contains(kind)) {
            errors.accept(
                    at,
                    "%s is not Format, Scan, Row, Header or Record%s"
                            .formatted(match.group(1), Names.suggestion(kind, KINDS)));
        } else if (ifNull != null && !kind.equals("record")) {
            errors.accept(at, "only a Record has a template for NULL");
        } else if (kind.equals("format") && main == null) {
            main = line;
        } else if (kind.equals("header") && header == null) {
            header = line;
        } else if (kind.equals("format") || kind.equals("header")) {
            errors.accept(at, "a format has only one " + match.group(1) + " line");
        } else if (RESERVED.contains(line.name) || objects.putIfAbsent(line.name, line) != null) {
            errors.accept(at, "the name " + line.name + " is already in use");
        }
    }

    public Format finish(boolean isBuiltIn) {
        if (main == null) {
            errors.accept(place, "format " + name + " has no Format line");
            return new Format(name, isBuiltIn, "", "", null, null, null, source);
        }
        Parts page = cut(main, List.of("scan", "row"));
        Line loop = page.core;
        Format.Scan scan = null;
        if (loop != null && loop.kind.equals("scan")) {
            Parts rows = cut(loop, List.of("row"));
            scan = new Format.Scan(loop.name, text(rows.head, loop), rows.separator, text(rows.tail, loop));
            if (rows.core == null) {
                errors.accept(loop.place, "a Scan needs a $row$ to repeat");
            }
            loop = rows.core;
        }
        return new Format(
                name,
                isBuiltIn,
                text(page.head, main),
                text(page.tail, main),
                scan,
                loop == null ? null : row(loop),
                header == null ? null : row(header),
                List.copyOf(source));
    }

    private Format.Row row(Line line) {
        Parts parts = cut(line, List.of("record"));
        for (Piece piece : parts.tail) {
            if (!piece.isLiteral() && !piece.isPosition()) {
                misplaced(piece, line);
            }
        }
        return new Format.Row(
                line.name, parts.head, parts.core == null ? null : item(parts.core), parts.separator, parts.tail);
    }

    private Format.Item item(Line line) {
        for (List<Piece> template : List.of(line.pieces, line.ifNull == null ? List.<Piece>of() : line.ifNull)) {
            template.stream()
                    .filter(piece -> !piece.isLiteral() && !RESERVED.contains(piece.text()))
                    .forEach(piece -> misplaced(piece, line));
        }
        return new Format.Item(line.name, line.pieces, line.ifNull);
    }

    private Parts cut(Line line, List<String> coreKinds) {
        List<Piece> pieces = line.pieces;
        int at = 0;
        while (at < pieces.size()
                && (pieces.get(at).isLiteral() || pieces.get(at).isPosition())) {
            at++;
        }
        if (at == pieces.size()) {
            return new Parts(pieces, null, "", List.of());
        }
        Line core = objects.get(pieces.get(at).text());
        if (core == null || !coreKinds.contains(core.kind)) {
            misplaced(pieces.get(at), line);
            return new Parts(List.of(), null, "", List.of());
        }
        List<Piece> tail = new ArrayList<>(pieces.subList(at + 1, pieces.size()));
        String separator = "";
        if (!line.kind.equals("format")) {
            String next =
                    !tail.isEmpty() && tail.get(0).isLiteral() ? tail.get(0).text() : "";
            int dots = next.indexOf(REPEAT);
            if (dots < 0) {
                errors.accept(line.place, "$" + core.name + "$ must be followed by its separator and ...");
            } else {
                separator = next.substring(0, dots);
                tail.set(0, new Piece(true, next.substring(dots + REPEAT.length()), ""));
            }
        }
        return new Parts(pieces.subList(0, at), core, separator, tail);
    }

    private String text(List<Piece> pieces, Line line) {
        pieces.stream().filter(piece -> !piece.isLiteral()).forEach(piece -> misplaced(piece, line));
        return pieces.stream().map(Piece::text).collect(Collectors.joining());
    }

    private void misplaced(Piece piece, Line line) {
        boolean exists = piece.isPosition() || RESERVED.contains(piece.text()) || objects.containsKey(piece.text());
        errors.accept(
                line.place,
                "$" + piece.text() + "$ "
                        + (exists
                                ? "can't stand here in a " + line.kind
                                : "is not defined in this format" + Names.suggestion(piece.text(), objects.keySet())));
    }

    private List<Piece> pieces(String quoted, Place at) {
        List<Piece> pieces = new ArrayList<>();
        StringBuilder literal = new StringBuilder();
        int end = quoted.length() - 1;
        int next = 1;
        while (next < end) {
            char character = quoted.charAt(next++);
            if (character == '\\' && "n\\$'\"".indexOf(quoted.charAt(next)) >= 0) {
                char escaped = quoted.charAt(next++);
                literal.append(escaped == 'n' ? '\n' : escaped);
            } else if (character != '$') {
                literal.append(character);
            } else {
                int close = quoted.indexOf('$', next);
                if (close < 0) {
                    errors.accept(at, "a $ is not closed; write \\$ for the sign itself");
                    break;
                }
                addLiteral(pieces, literal);
                pieces.add(placeholder(quoted.substring(next, close), at));
                next = close + 1;
            }
        }
        addLiteral(pieces, literal);
        return pieces;
    }

    private Piece placeholder(String text, Place at) {
        int slash = text.indexOf('/');
        String flags = slash < 0 ? "" : text.substring(slash + 1);
        if (!flags.chars().allMatch(flag -> FLAGS.indexOf(flag) >= 0)) {
            errors.accept(at, "$" + text + "$ has a flag that is not one of " + FLAGS);
        }
        return new Piece(false, slash < 0 ? text : text.substring(0, slash), flags);
    }

    private static void addLiteral(List<Piece> pieces, StringBuilder literal) {
        if (!literal.isEmpty()) {
            pieces.add(new Piece(true, literal.toString(), ""));
            literal.setLength(0);
        }
    }
}
