package sqlrelay.daemons.frontend.sqlrclient;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import sqlrelay.client.ListKind;
import sqlrelay.core.Column;
import sqlrelay.core.ValueType;
import sqlrelay.core.sql.Lexer;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.core.sql.Unquote;
import sqlrelay.daemons.frontend.sqlrclient.SessionAccess.Table;
import sqlrelay.daemons.session.ArrayRow;
import sqlrelay.daemons.session.Like;
import sqlrelay.daemons.session.Listing;
import sqlrelay.daemons.session.Row;
import sqlrelay.daemons.session.SessionProperty;

/** Answers one of the base protocol's lists from the session's listings, whose columns are JDBC's. */
final class Lists {
    private static final int SCHEMA = 1;
    private static final int OBJECT = 2;
    private static final int MEMBER = 3;
    private static final int TABLE_TYPE = 3;
    private static final int KEY_SEQUENCE = 4;
    private static final int INDEX_COLUMN = 8;

    /** In the order of the bits that ask for them. */
    private static final List<String> TABLE_KINDS = List.of("TABLE", "VIEW", "ALIAS", "SYNONYM");

    /** Null parts match everything. */
    private record Name(
            @Nullable String catalog,
            @Nullable String schema,
            @Nullable String object) {}

    private final SessionAccess access;
    private final Profile profile;
    private final Message.ListRequest request;
    private final ListLayout layout;

    Lists(SessionAccess access, Profile profile, Dialect dialect, Message.ListRequest request) {
        this.access = access;
        this.profile = profile;
        this.request = request;
        this.layout = ListLayout.of(request.layout(), dialect);
    }

    CompletableFuture<Table> answer() {
        return switch (request.command()) {
            case LIST_CATALOGS -> namespaces(SessionProperty.CATALOG);
            case LIST_DATABASES -> namespaces(profile.databaseLevel());
            case LIST_SCHEMAS -> namespaces(profile.schemaLevel());
            case LIST_TABLE_TYPES -> arrange(ListKind.TABLE_TYPES, all(ListKind.TABLE_TYPES), 0);
            case LIST_TABLES, LIST_TABLES_OLD -> objects(ListKind.TABLES, this::isWantedKind);
            case LIST_PROCEDURES -> objects(ListKind.PROCEDURES, row -> true);
            case LIST_COLUMNS -> columns();
            case LIST_PRIMARY_KEYS -> arrange(ListKind.PRIMARY_KEYS, primaryKey(), MEMBER);
            case LIST_INDEXES -> arrange(ListKind.INDEX_INFO, members(ListKind.INDEX_INFO), INDEX_COLUMN);
            case LIST_PROCEDURE_PARAMETERS ->
                arrange(ListKind.PROCEDURE_COLUMNS, members(ListKind.PROCEDURE_COLUMNS), MEMBER);
            case LIST_TYPES ->
                arrange(
                        ListKind.TYPE_INFO,
                        all(ListKind.TYPE_INFO)
                                .thenApply(types -> TypeNames.find(types, request.object(), profile.database())),
                        0);
            case LIST_LAST_INSERT_ID ->
                new Inquiries(access, profile)
                        .lastInsertId()
                        .thenApply(id -> new Table(
                                List.of(Column.of("last_insert_id", ValueType.BIGINT)),
                                List.of(ArrayRow.ofTexts(id.toString()))));
            default -> throw new IllegalArgumentException(request.command() + " is not a list");
        };
    }

    private CompletableFuture<Table> namespaces(SessionProperty level) {
        ListKind kind = level == SessionProperty.CATALOG ? ListKind.CATALOGS : ListKind.SCHEMAS;
        return arrange(kind, all(kind), 0);
    }

    private CompletableFuture<Table> all(ListKind kind) {
        return list(kind, new Name(null, null, null));
    }

    /** The tables or procedures whose names match a pattern, which may be qualified. */
    private CompletableFuture<Table> objects(ListKind kind, Predicate<Row> wanted) {
        List<String> parts = List.of(request.pattern().split("\\.", 3));
        return locate(parts, layout.coversAllSchemas())
                .thenCompose(name -> list(kind, name).thenApply(table -> {
                    boolean exact = parts.size() == 1;
                    return filter(table, row -> wanted.test(row) && (!exact || has(row, SCHEMA, name.schema())));
                }))
                .thenApply(table -> layout.arrange(kind, table, profile.database(), Set.of()));
    }

    private CompletableFuture<Table> columns() {
        return members(ListKind.COLUMNS).thenCompose(columns -> {
            boolean showsKey = layout == ListLayout.MYSQL && !columns.rows().isEmpty();
            CompletableFuture<List<Row>> key =
                    showsKey ? primaryKey().thenApply(Table::rows) : completedFuture(List.of());
            return key.thenApply(rows -> layout.arrange(
                    ListKind.COLUMNS,
                    matching(columns, MEMBER),
                    profile.database(),
                    rows.stream().map(row -> text(row, MEMBER)).collect(Collectors.toSet())));
        });
    }

    private CompletableFuture<Table> primaryKey() {
        return members(ListKind.PRIMARY_KEYS)
                .thenApply(key -> new Table(
                        key.columns(),
                        key.rows().stream()
                                .sorted(Comparator.comparingInt(row -> Integer.parseInt(text(row, KEY_SEQUENCE))))
                                .toList()));
    }

    /** The columns, keys or parameters of the named object: by the name as it is written, or else as it folds. */
    private CompletableFuture<Table> members(ListKind kind) {
        List<String> written = nameParts(false);
        List<String> folded = nameParts(true);
        return members(kind, written)
                .thenCompose(found -> found.rows().isEmpty() && !folded.equals(written)
                        ? members(kind, folded)
                        : completedFuture(found));
    }

    private CompletableFuture<Table> members(ListKind kind, List<String> parts) {
        // Listings take some names as patterns, in which the underscore of a plain name would match others too.
        return locate(parts, false)
                .thenCompose(name -> list(kind, name)
                        .thenApply(table -> filter(
                                table, row -> has(row, SCHEMA, name.schema()) && has(row, OBJECT, name.object()))));
    }

    private List<String> nameParts(boolean folding) {
        List<String> parts = new ArrayList<>(List.of(""));
        Lexer lexer = new Lexer(request.object(), profile.rules());
        for (int end = 0; lexer.next() != TokenKind.END; end = lexer.end()) {
            if (lexer.isSymbol('.')) {
                parts.add("");
            } else {
                String plain = request.object().substring(end, lexer.end());
                boolean quoted = lexer.kind() == TokenKind.QUOTED_IDENTIFIER && !lexer.unterminated();
                String piece = quoted ? Unquote.identifier(lexer) : folding ? profile.fold(plain) : plain;
                parts.set(parts.size() - 1, parts.get(parts.size() - 1) + piece);
            }
        }
        return parts;
    }

    /** Fills in the current schema, unless the name has one or may be in any. */
    private CompletableFuture<Name> locate(List<String> parts, boolean anySchema) {
        SessionProperty level = profile.schemaLevel();
        String given = part(parts, 1);
        CompletableFuture<String> schema = given != null || anySchema
                ? completedFuture(Objects.requireNonNullElse(given, ""))
                : access.call(session -> session.get(level));
        return schema.thenApply(found -> {
            String within = found.isEmpty() ? null : found;
            return level == SessionProperty.CATALOG
                    ? new Name(within, null, part(parts, 0))
                    : new Name(part(parts, 2), within, part(parts, 0));
        });
    }

    private static @Nullable String part(List<String> parts, int fromEnd) {
        int index = parts.size() - 1 - fromEnd;
        return index < 0 || parts.get(index).isEmpty() ? null : parts.get(index);
    }

    private CompletableFuture<Table> list(ListKind kind, Name name) {
        return access.list(new Listing(kind, name.catalog(), name.schema(), name.object(), null, List.of()));
    }

    private CompletableFuture<Table> arrange(ListKind kind, CompletableFuture<Table> listed, int patternColumn) {
        return listed.thenApply(
                table -> layout.arrange(kind, matching(table, patternColumn), profile.database(), Set.of()));
    }

    private Table matching(Table table, int column) {
        String pattern = request.pattern().toLowerCase(Locale.ROOT);
        return filter(
                table,
                row -> pattern.isEmpty()
                        || Like.matches(pattern, text(row, column).toLowerCase(Locale.ROOT)));
    }

    private boolean isWantedKind(Row row) {
        String type = text(row, TABLE_TYPE);
        return !type.startsWith("SYSTEM")
                && IntStream.range(0, TABLE_KINDS.size())
                        .anyMatch(bit -> (request.kinds() >> bit & 1) != 0 && type.endsWith(TABLE_KINDS.get(bit)));
    }

    private static boolean has(Row row, int column, @Nullable String name) {
        return name == null || row.length(column) < 0 || name.equalsIgnoreCase(row.text(column));
    }

    private static String text(Row row, int column) {
        return Objects.requireNonNullElse(row.text(column), "");
    }

    private static Table filter(Table table, Predicate<Row> wanted) {
        return new Table(table.columns(), table.rows().stream().filter(wanted).toList());
    }
}
