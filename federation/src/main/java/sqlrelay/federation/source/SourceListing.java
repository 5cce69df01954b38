package sqlrelay.federation.source;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import sqlrelay.client.ListKind;
import sqlrelay.core.Column;
import sqlrelay.core.ValueType;
import sqlrelay.core.sql.Unquote;
import sqlrelay.daemons.database.Database;
import sqlrelay.daemons.session.ArrayRow;
import sqlrelay.daemons.session.Completion;
import sqlrelay.daemons.session.Like;
import sqlrelay.daemons.session.Listing;
import sqlrelay.daemons.session.Row;
import sqlrelay.daemons.session.SessionProperty;
import sqlrelay.federation.run.Channel;
import sqlrelay.federation.run.Job;
import sqlrelay.federation.run.Servers;

/** Answers a question about the catalog, in which each source is a schema with the tables of its own current one. */
final class SourceListing {
    private static final Set<ListKind> OF_TABLES = EnumSet.range(ListKind.TABLES, ListKind.INDEX_INFO);
    private static final Set<String> CATALOG_COLUMNS = Set.of("TABLE_CAT", "PKTABLE_CAT", "FKTABLE_CAT");
    private static final Set<String> SCHEMA_COLUMNS = Set.of("TABLE_SCHEM", "PKTABLE_SCHEM", "FKTABLE_SCHEM");
    private static final Set<String> NAME_COLUMNS =
            Set.of("TABLE_NAME", "COLUMN_NAME", "PKTABLE_NAME", "PKCOLUMN_NAME", "FKTABLE_NAME", "FKCOLUMN_NAME");

    private final Job job;
    private final Listing listing;
    private final List<Row> rows = new ArrayList<>();
    private List<Column> columns = List.of();

    SourceListing(Job job, Listing listing) {
        this.job = job;
        this.listing = listing;
    }

    static boolean covers(ListKind kind) {
        return kind == ListKind.SCHEMAS || OF_TABLES.contains(kind);
    }

    Completion answer() {
        List<Servers.Source> sources = job.servers().sources();
        List<Integer> allowed = IntStream.range(0, sources.size())
                .filter(at -> sources.get(at).isAllowed())
                .boxed()
                .sorted(Comparator.comparing(at -> sources.get(at).name()))
                .toList();
        for (int source : allowed) {
            String name = sources.get(source).name();
            if (listing.schema() != null && !Like.matches(listing.schema(), name)) {
                continue;
            }
            if (listing.kind() == ListKind.SCHEMAS) {
                rows.add(ArrayRow.ofTexts(name, null));
            } else {
                add(sources.get(source), ask(source));
            }
        }
        if (columns.isEmpty()) {
            columns = listing.kind() == ListKind.SCHEMAS
                    ? List.of(Column.of("TABLE_SCHEM", ValueType.TEXT), Column.of("TABLE_CATALOG", ValueType.TEXT))
                    : ask(allowed.get(0), listing.object()).columns();
        }
        job.announce(columns);
        job.send(rows);
        return new Completion("SELECT", rows.size());
    }

    /** A name that is shown in lower case may be in another on its database. */
    private Channel.Result ask(int source) {
        String object = listing.object();
        Channel.Result result = ask(source, object);
        if (!result.rows().isEmpty() || object == null) {
            return result;
        }
        Listing all = scoped(source, ListKind.TABLES, null);
        return job.channel(source, 0).collect((session, sink) -> session.list(all, sink)).rows().stream()
                .map(row -> Objects.toString(row.get(2), ""))
                .filter(name -> !name.equals(object) && name.equalsIgnoreCase(object))
                .findFirst()
                .map(name -> ask(source, name))
                .orElse(result);
    }

    private Channel.Result ask(int source, @Nullable String object) {
        Listing own = scoped(source, listing.kind(), object);
        return job.channel(source, 0).collect((session, sink) -> session.list(own, sink));
    }

    private Listing scoped(int source, ListKind kind, @Nullable String object) {
        boolean isMysql = job.servers().sources().get(source).database() == Database.MYSQL;
        String current = job.channel(source, 0)
                .call(session -> session.get(isMysql ? SessionProperty.CATALOG : SessionProperty.SCHEMA));
        return new Listing(
                kind,
                isMysql ? current : null,
                isMysql || current.isEmpty() ? null : current,
                object,
                listing.member(),
                listing.tableTypes());
    }

    /** Drivers differ in their last columns, so each source's rows are fitted to the first one's. */
    private void add(Servers.Source source, Channel.Result result) {
        columns = columns.isEmpty() ? result.columns() : columns;
        for (List<@Nullable String> row : result.rows()) {
            @Nullable String[] texts = new String[columns.size()];
            for (int at = 0; at < Math.min(texts.length, row.size()); at++) {
                String column = columns.get(at).name().toUpperCase(Locale.ROOT);
                String text = row.get(at);
                boolean isFolded =
                        text != null && NAME_COLUMNS.contains(column) && source.database() != Database.POSTGRESQL;
                texts[at] = SCHEMA_COLUMNS.contains(column)
                        ? source.name()
                        : CATALOG_COLUMNS.contains(column)
                                ? null
                                : isFolded ? Unquote.lowerCase(requireNonNull(text)) : text;
            }
            rows.add(ArrayRow.ofTexts(texts));
        }
    }
}
