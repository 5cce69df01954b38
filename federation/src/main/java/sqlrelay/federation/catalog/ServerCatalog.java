package sqlrelay.federation.catalog;

import static java.util.Objects.requireNonNull;
import static sqlrelay.federation.catalog.TableReader.text;

import com.github.benmanes.caffeine.cache.Cache;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.database.Database;
import sqlrelay.federation.Placement;
import sqlrelay.federation.algebra.Dialect;
import sqlrelay.federation.algebra.Locality;
import sqlrelay.federation.algebra.Site;
import sqlrelay.federation.algebra.Table;
import sqlrelay.federation.bind.Catalog;
import sqlrelay.federation.run.Channel;
import sqlrelay.federation.run.Job;
import sqlrelay.federation.run.Servers;
import sqlrelay.federation.value.Errors;
import sqlrelay.federation.value.Type;

/** What the servers say during one statement. It remembers the answers, so that a kept plan can be checked against them. */
public final class ServerCatalog implements Catalog {
    /** The first two values and the last are equal for two databases only if they treat and format text alike. The columns vary by version. */
    private static final String SETTINGS = """
            SELECT CASE WHEN provider = 'c' AND getdatabaseencoding() IN ('UTF8', 'LATIN1', 'SQL_ASCII') THEN datcollate
                        ELSE concat_ws(' ', 'other', provider, getdatabaseencoding(), datcollate, j ->> 'daticulocale',
                                       j ->> 'datlocale', j ->> 'daticurules', j ->> 'datcollversion') END,
                   CASE WHEN provider = 'c' THEN datctype ELSE 'other' END,
                   current_setting('TimeZone'), current_setting('DateStyle'), current_setting('extra_float_digits'),
                   concat_ws(' ', current_setting('search_path'), current_user),
                   CAST(CAST(-1234567.89 AS money) AS text),
                   ARRAY[current_setting('IntervalStyle'), current_setting('bytea_output'), current_setting('array_nulls'),
                         current_setting('xmlbinary'), current_setting('timezone_abbreviations')]::text,
                   concat_ws(' ', j ->> 'datcollversion', current_setting('default_text_search_config'),
                             lower(replace(concat_ws(' ', current_setting('lc_numeric'), current_setting('lc_time'),
                                                     current_setting('lc_monetary')), '-', '')))
            FROM pg_catalog.pg_database d, to_jsonb(d) j, coalesce(j ->> 'datlocprovider', 'c') provider
            WHERE datname = current_database()""";

    /** Takes on another source's ways to read and print values. Every server has them all, unlike locales. */
    private static final String ADOPT = """
            SELECT set_config('DateStyle', %s, false), set_config('IntervalStyle', v[1], false),
                   set_config('bytea_output', v[2], false), set_config('array_nulls', v[3], false),
                   set_config('xmlbinary', v[4], false), set_config('timezone_abbreviations', v[5], false)
            FROM CAST(%s AS text[]) v""";

    private static final int DATE_STYLE = 3;
    private static final int MONEY = 6;
    private static final int STYLES = 7;

    private static final String FUNCTIONS = """
            SELECT prokind, provolatile, proretset, n.nspname FROM pg_catalog.pg_proc p
            JOIN pg_catalog.pg_namespace n ON n.oid = p.pronamespace
            WHERE proname = $2::name AND (n.nspname = $1::name OR $1::name = '' AND pg_function_is_visible(p.oid))""";

    /** All that a plan was made from, apart from sizes and functions. */
    public record Basis(
            Optional<Site> reference,
            String clientZone,
            Map<Integer, List<@Nullable String>> settings,
            Map<List<String>, Table> tables) {}

    private final Job job;
    private final List<Servers.Source> sources;
    private final String clientZone;
    private final Cache<Table, Double> sizes;
    private final Map<Integer, List<@Nullable String>> settings = new HashMap<>();
    private final Map<List<String>, Table> tables = new HashMap<>();
    private final Set<String> moneyForms = new HashSet<>();

    public ServerCatalog(Job job, Cache<Table, Double> sizes) {
        this.job = job;
        this.sources = job.servers().sources();
        this.clientZone = job.servers().timeZone();
        this.sizes = sizes;
    }

    public Basis basis() {
        return new Basis(reference(), clientZone, Map.copyOf(settings), Map.copyOf(tables));
    }

    /** Whether a plan made from this would be made again now. */
    public boolean upholds(Basis basis) {
        return basis.reference().equals(reference())
                && basis.clientZone().equals(clientZone)
                && basis.tables().entrySet().stream()
                        .allMatch(known -> find(known.getKey()).equals(Optional.of(known.getValue())))
                && basis.settings().entrySet().stream()
                        .allMatch(known -> settings(known.getKey()).equals(known.getValue()));
    }

    /** The server that evaluates operations with this home. */
    public Channel home(int source) {
        return job.channel(
                source == Type.ANY_SOURCE
                        ? reference()
                                .orElseThrow(() -> Errors.unsupported("this comparison without a PostgreSQL source"))
                                .source()
                        : source,
                0);
    }

    @Override
    public Table table(List<String> name) {
        return find(name)
                .orElseThrow(() -> Errors.of("42P01", "relation \"" + String.join(".", name) + "\" does not exist"));
    }

    @Override
    public Placement placement(Table table) {
        return job.servers()
                .shards()
                .map(shards -> shards.placement(table.schema(), table.name()))
                .orElseGet(Placement.First::new);
    }

    @Override
    public double size(Table table) {
        Double size = sizes.getIfPresent(table);
        if (size == null) {
            size = TableReader.of(table.site().database())
                    .size(home(table.site().source()), table);
            sizes.put(table, size);
        }
        return size
                * (placement(table) instanceof Placement.Partitioned
                        ? sources.get(0).servers().size()
                        : 1);
    }

    @Override
    public void use(Type type) {
        if (type.is(Type.Kind.OTHER) && type.sql().matches("money(\\[])*")) {
            noteMoney(type.home());
        }
    }

    @Override
    public Locality locality() {
        return reference()
                .map(site -> settings(site.source()))
                .map(row -> new Locality(text(row, 0), text(row, 1), text(row, 2)))
                .orElseGet(() -> new Locality("C", "C.UTF-8", clientZone.isEmpty() ? "UTC" : clientZone));
    }

    @Override
    public Optional<Site> reference() {
        return job.servers().reference().map(source -> new Site(source, Database.POSTGRESQL, true));
    }

    @Override
    public Set<FunctionTrait> function(int home, String schema, String name) {
        Set<FunctionTrait> traits = EnumSet.noneOf(FunctionTrait.class);
        for (List<@Nullable String> row : home(home).rows(FUNCTIONS, schema, name)) {
            Map.of(
                            FunctionTrait.AGGREGATE, text(row, 0).equals("a"),
                            FunctionTrait.STABLE, text(row, 1).equals("s"),
                            FunctionTrait.VOLATILE, text(row, 1).equals("v"),
                            FunctionTrait.RETURNS_SET, text(row, 2).equals("t"),
                            FunctionTrait.ADDED, !text(row, 3).equals("pg_catalog"))
                    .forEach((trait, holds) -> traits.addAll(holds ? Set.of(trait) : Set.of()));
        }
        return traits;
    }

    @Override
    public List<@Nullable String> ask(int home, String sql) {
        locality(); // The answer may depend on the session's settings, which are now part of the basis.
        List<@Nullable String> row = home(home).rows(sql).get(0);
        if ("money".equals(row.get(row.size() - 1))) {
            noteMoney(home);
        }
        return row;
    }

    @Override
    public List<Table.Field> describe(String sql) {
        int source = reference().orElseThrow().source();
        return home(source).call(session -> session.describe(sql, List.of())).columns().stream()
                .map(column -> new Table.Field(
                        column.name(),
                        column.name(),
                        Type.builtIn(column.typeName(), List.of())
                                .orElseGet(() -> Type.other(Database.POSTGRESQL.quote(column.typeName()), source)),
                        true,
                        Table.Field.AS_IT_IS))
                .toList();
    }

    private Optional<Table> find(List<String> name) {
        job.check();
        if (!tables.containsKey(name)) {
            boolean isSharded = job.servers().shards().isPresent();
            int source = isSharded ? 0 : job.servers().sourceOf(name);
            List<String> own = isSharded || Servers.isSystemTable(name) ? name : name.subList(1, name.size());
            String schema = own.size() > 1 ? own.get(own.size() - 2) : "";
            Site site = site(source);
            TableReader.of(site.database())
                    .read(home(source), site, schema, own.get(own.size() - 1))
                    .ifPresent(table -> tables.put(name, table.view().isEmpty() ? table : withQuery(table)));
        }
        return Optional.ofNullable(tables.get(name));
    }

    /** Money passes as text, and its unit is the server's. */
    private void noteMoney(int home) {
        int source = home == Type.ANY_SOURCE ? reference().orElseThrow().source() : home;
        moneyForms.add(text(settings(source), MONEY));
        if (moneyForms.size() > 1) {
            throw Errors.unsupported(
                    "money on sources that differ in lc_monetary",
                    "Read it through a view that casts it to numeric, or give the sources the same lc_monetary.");
        }
    }

    /** Only a view that may read sharded tables has to be looked into. */
    private Table withQuery(Table view) {
        boolean isOpened = job.servers().shards().isPresent()
                && !(placement(view) instanceof Placement.Copied)
                && !Servers.isSystemTable(List.of(view.schema(), view.name()));
        String query = isOpened ? PostgresTables.viewQuery(home(0), view) : "";
        return new Table(view.site(), view.schema(), view.name(), view.sql(), view.fields(), List.of(), query);
    }

    private Site site(int source) {
        Database database = sources.get(source).database();
        if (database != Database.POSTGRESQL) {
            return new Site(source, database, false);
        }
        List<@Nullable String> wanted = settings(reference().orElseThrow().source());
        List<@Nullable String> own = settings(source);
        return new Site(
                source,
                database,
                IntStream.of(0, 1, own.size() - 1).allMatch(at -> text(own, at).equals(text(wanted, at))));
    }

    private List<@Nullable String> settings(int source) {
        if (!settings.containsKey(source)) {
            List<@Nullable String> row = home(source).rows(SETTINGS).get(0);
            int reference = reference().orElseThrow().source();
            if (source != reference) {
                adoptStyles(source, row, settings(reference));
            }
            if (!text(row, DATE_STYLE).startsWith("ISO") || Integer.parseInt(text(row, 4)) < 1) {
                throw Errors.unsupported(
                        "a DateStyle other than ISO, or extra_float_digits below 1,", "Reset the setting.");
            }
            settings.put(source, row);
            String zone = clientZone.isEmpty() ? locality().timeZone() : clientZone;
            if (!text(row, 2).equalsIgnoreCase(zone) && !(Locality.isUtc(zone) && Locality.isUtc(text(row, 2)))) {
                home(source).rows("SET TIME ZONE " + Dialect.POSTGRES.quoted(zone));
                row.set(2, zone);
            }
        }
        return requireNonNull(settings.get(source));
    }

    private void adoptStyles(int source, List<@Nullable String> own, List<@Nullable String> wanted) {
        if (IntStream.of(DATE_STYLE, STYLES).anyMatch(at -> !text(own, at).equals(text(wanted, at)))) {
            home(source)
                    .rows(ADOPT.formatted(
                            Dialect.POSTGRES.quoted(wanted.get(DATE_STYLE)),
                            Dialect.POSTGRES.quoted(wanted.get(STYLES))));
            IntStream.of(DATE_STYLE, STYLES).forEach(at -> own.set(at, wanted.get(at)));
        }
    }
}
