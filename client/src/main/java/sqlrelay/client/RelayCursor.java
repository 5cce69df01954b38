package sqlrelay.client;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import sqlrelay.client.CursorSlots.Slot;
import sqlrelay.client.ResultOptions.NameCase;
import sqlrelay.client.cache.CacheFolder;
import sqlrelay.client.cache.CacheReader;
import sqlrelay.client.cache.CacheWriter;
import sqlrelay.client.protocol.Command;
import sqlrelay.client.protocol.Extension;
import sqlrelay.client.wire.WireInput;
import sqlrelay.client.wire.WireOutput;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.sql.Placeholders;

/** Runs statements, one at a time: starting one closes the result of the last. A connection can have many. */
public final class RelayCursor implements AutoCloseable {
    private static final long DEFAULT_CACHE_TTL_SECONDS = 600;

    private final RelayConnection connection;
    private final Binds binds = new Binds();
    private final Map<String, String> substitutions = new HashMap<>();
    private final List<Binds> batch = new ArrayList<>();
    private ResultOptions options = ResultOptions.DEFAULT;
    private boolean wantsDescriptions = true;
    private boolean wantsGeneratedKeys;
    private boolean validatesBinds;
    private boolean beginsTransactions;
    private @Nullable String preparedSql;
    private @Nullable Query query;
    private @Nullable RelayResult result;
    private OutputBinds outputs = OutputBinds.NONE;
    private @Nullable Path cacheFile;
    private long cacheTtlMillis = DEFAULT_CACHE_TTL_SECONDS * 1000;

    RelayCursor(RelayConnection connection) {
        this.connection = connection;
    }

    /** Runs SQL that has no binds or substitutions. */
    public RelayResult sendQuery(String sql) {
        return prepareQuery(sql).executeQuery();
    }

    public RelayResult sendFileQuery(Path file) {
        return prepareFileQuery(file).executeQuery();
    }

    /** Runs the SQL, takes its whole result and ends the session, so that the relay is free while the rows are read. */
    public RelayResult sendFinalQuery(String sql) {
        return prepareQuery(sql).executeFinalQuery();
    }

    public RelayResult sendFinalFileQuery(Path file) {
        return prepareFileQuery(file).executeFinalQuery();
    }

    /** Sets the SQL and clears binds and substitutions. Nothing is sent yet. */
    public RelayCursor prepareQuery(String sql) {
        preparedSql = sql;
        query = null;
        validatesBinds = false;
        binds.clearBinds();
        substitutions.clear();
        batch.clear();
        return this;
    }

    public RelayCursor prepareFileQuery(Path file) {
        return prepareQuery(SqlText.read(file));
    }

    /** The binds for the next execution, which keeps them for the one after. */
    public Binds binds() {
        return binds;
    }

    /** Replaces {@code $(name)} in the SQL with this very text. Use a bind for anything that a user gave. */
    public RelayCursor substitution(String name, Object value) {
        substitutions.put(name, value.toString());
        query = null;
        return this;
    }

    public RelayCursor substitutions(Map<String, ?> values) {
        values.forEach(this::substitution);
        return this;
    }

    public int countBindVariables() {
        return placeholders().size();
    }

    public boolean validBind(String name) {
        return placeholders().contains(Binds.bareName(name));
    }

    /** Leaves out the binds for which the prepared SQL has no placeholder. */
    public RelayCursor validateBinds() {
        validatesBinds = true;
        return this;
    }

    public RelayResult executeQuery() {
        Query current = query();
        Binds sent = validatesBinds ? snapshot() : binds;
        closeResultSet();
        connection.debug().startStatement(current.sql, sent);
        boolean afterBegin = owesBegin();
        Slot slot = connection.link().slots.acquire(current);
        WireOutput out = current.start(slot, afterBegin);
        sent.write(out, slot.link().dialect);
        out.u16(wanted(slot.link()) | (afterBegin ? Extension.CHAINED : 0));
        RelayResult first = run(slot, current, options, newCache(), afterBegin);
        outputs = OutputBinds.of(sent.outputNames(), first.header.outputs());
        return first;
    }

    /** As {@link #sendFinalQuery}. If the statement fails, the session goes on. */
    public RelayResult executeFinalQuery() {
        RelayResult whole = executeQuery().prefetch();
        connection.endSession();
        return whole;
    }

    /** Adds the present binds to the batch. */
    public RelayCursor addBatch() {
        batch.add(snapshot());
        return this;
    }

    /**
     * Runs the prepared SQL once for each set of binds added, without waiting in between, and stops at the first failure.
     *
     * @param onResult is given each complete result, in order; it must not use the connection
     */
    public void executeBatch(Consumer<RelayResult> onResult) {
        List<Binds> sets = List.copyOf(batch);
        batch.clear();
        closeResultSet();
        if (!sets.isEmpty()) {
            connection.debug().startStatement(query().sql, sets.get(0));
            Link link = connection.link();
            new Pipeline(link, query(), wanted(link), options.withFetching(0, false), onResult).run(sets, owesBegin());
        }
    }

    /** The values of the last execution's output and in/out binds. */
    public OutputBinds outputs() {
        return outputs;
    }

    /** The rows of an output cursor. The caller closes them. */
    public RelayResult fetchFromBindCursor(String name) {
        int id = (int) outputs.getOutputBindInteger(name);
        if (outputs.getOutputBind(name).bytes() == null) {
            throw new RelayError(ErrorKind.INVALID_INPUT, "the output cursor \"" + name + "\" is NULL");
        }
        Link link = connection.link();
        Slot slot = link.slots.adopt(id);
        options.writeWindow(link.request(Command.FETCH_BIND_CURSOR).u16(id).u16(wantsDescriptions ? 1 : 0));
        link.send();
        return RelayResult.read(slot, options, null);
    }

    /** The SQL of the last statement as the relay rewrote it, or empty. */
    public String getTranslatedQuery() {
        return askAboutQuery(Command.TRANSLATED_QUERY);
    }

    public String getQueryTree() {
        return askAboutQuery(Command.QUERY_TREE);
    }

    /** Lists of what the database holds, as results of this cursor. */
    public CatalogLists lists() {
        return new CatalogLists(this, connection);
    }

    /** Fetches this many rows at a time. With 0, the default, the relay streams them all without being asked. */
    public RelayCursor setResultSetBufferSize(long rows) {
        if (rows < 0) {
            throw new RelayError(ErrorKind.INVALID_INPUT, "a buffer size can't be negative");
        }
        options = options.withFetching(rows, options.lazy());
        return this;
    }

    public long getResultSetBufferSize() {
        return options.bufferSize();
    }

    /** Whether to fetch no rows until one is wanted. */
    public RelayCursor lazyFetch(boolean lazy) {
        options = options.withFetching(options.bufferSize(), lazy);
        return this;
    }

    /** Whether to ask for the columns' names and types, as by default. */
    public RelayCursor columnInfo(boolean wanted) {
        wantsDescriptions = wanted;
        return this;
    }

    /** Whether to ask for {@link RelayResult#generatedKeys}. */
    public RelayCursor generatedKeys(boolean wanted) {
        wantsGeneratedKeys = wanted;
        return this;
    }

    /** Whether an execution outside a transaction begins one. With the extension, that takes no round trip of its own. */
    public RelayCursor beginTransactions(boolean wanted) {
        beginsTransactions = wanted;
        return this;
    }

    public RelayCursor mixedCaseColumnNames() {
        return display(NameCase.MIXED, options.nullsAsEmptyStrings());
    }

    public RelayCursor upperCaseColumnNames() {
        return display(NameCase.UPPER, options.nullsAsEmptyStrings());
    }

    public RelayCursor lowerCaseColumnNames() {
        return display(NameCase.LOWER, options.nullsAsEmptyStrings());
    }

    /** The default for {@link BufferedResult#getField}. A {@link Row} always tells NULL from empty. */
    public RelayCursor getNullsAsEmptyStrings() {
        return display(options.nameCase(), true);
    }

    public RelayCursor getNullsAsNulls() {
        return display(options.nameCase(), false);
    }

    /** Also saves each following result in this file. A relative name is in {@link CacheFolder#standard}. */
    public RelayCursor cacheToFile(Path file) {
        cacheFile = CacheFolder.standard().resolve(file);
        return this;
    }

    public RelayCursor setCacheTtl(Duration ttl) {
        cacheTtlMillis = ttl.toMillis();
        return this;
    }

    public @Nullable Path getCacheFileName() {
        return cacheFile;
    }

    public RelayCursor cacheOff() {
        cacheFile = null;
        return this;
    }

    /** A cached result, without asking the relay; nothing if the file is missing or has expired. */
    public Optional<RelayResult> openCachedResultSet(Path file) {
        closeResultSet();
        result = CacheReader.open(CacheFolder.standard().resolve(file))
                .map(cached -> {
                    ResultHeader header =
                            new ResultHeader(0, cached.rowCount(), cached.affectedRows(), cached.columns(), List.of());
                    return new RelayResult(header, options, new RowStream(header, cached));
                })
                .orElse(null);
        return Optional.ofNullable(result);
    }

    /** Goes on with a suspended result, after {@link RelayConnection#resumeSession}. */
    public RelayResult resumeResultSet(int id) {
        return resume(id, null);
    }

    /** Goes on with a result that was being cached when it was suspended, and completes its file. */
    public RelayResult resumeCachedResultSet(int id, Path file) {
        return resume(id, CacheWriter.resume(CacheFolder.standard().resolve(file), cacheTtlMillis));
    }

    /** As {@link RelayResult#close}. */
    public void closeResultSet() {
        RelayResult last = result;
        result = null;
        outputs = OutputBinds.NONE;
        if (last != null) {
            last.close();
        }
    }

    @Override
    public void close() {
        closeResultSet();
    }

    /** Ends a request with its window, and reads its result. */
    private RelayResult run(
            Slot slot, @Nullable Query sent, ResultOptions how, @Nullable CacheWriter cache, boolean afterBegin) {
        how.writeWindow(slot.link().out);
        slot.query = sent;
        slot.link().send(afterBegin);
        result = RelayResult.read(slot, how, cache);
        return result;
    }

    RelayResult runList(Slot slot) {
        return run(slot, null, options, newCache(), false);
    }

    private RelayResult resume(int id, @Nullable CacheWriter cache) {
        closeResultSet();
        Link link = connection.link();
        link.request(Command.RESUME_RESULT).u16(id);
        // The original's server loses a row of a result that is resumed lazily.
        return run(link.slots.adopt(id), null, options.withFetching(options.bufferSize(), false), cache, false);
    }

    private String askAboutQuery(Command command) {
        Link link = connection.link();
        WireOutput out = link.request(command);
        link.slots.lastUsedFor(query()).writeChoice(out);
        WireInput in = link.call();
        return in.text(in.i64());
    }

    private Query query() {
        if (preparedSql == null) {
            throw new RelayError(ErrorKind.INVALID_INPUT, "no query is prepared", "", "Call prepareQuery first.");
        }
        String clientInfo = connection.settings().clientInfo;
        if (query == null || !query.clientInfo.equals(clientInfo)) {
            query = new Query(
                    substitutions.isEmpty() ? preparedSql : SqlText.substitute(preparedSql, substitutions), clientInfo);
        }
        return query;
    }

    private List<String> placeholders() {
        return Placeholders.names(query().sql, connection.lexicalRules(), connection.getBindVariableDelimiters());
    }

    private Binds snapshot() {
        return binds.copy(validatesBinds ? Set.copyOf(placeholders()) : null);
    }

    /** Whether a BEGIN must go in front of the execution. Without the extension it is sent here and now. */
    private boolean owesBegin() {
        if (beginsTransactions
                && !connection.link().extended
                && !connection.link().inTransaction()) {
            connection.begin();
        }
        return beginsTransactions && !connection.link().inTransaction();
    }

    private int wanted(Link link) {
        return (wantsDescriptions ? Extension.WANT_DESCRIPTIONS : 0)
                | (wantsGeneratedKeys && link.extended ? Extension.WANT_GENERATED_KEYS : 0);
    }

    private @Nullable CacheWriter newCache() {
        return cacheFile == null ? null : CacheWriter.create(cacheFile, cacheTtlMillis);
    }

    private RelayCursor display(NameCase nameCase, boolean nullsAsEmptyStrings) {
        options = options.withDisplay(nameCase, nullsAsEmptyStrings);
        return this;
    }
}
