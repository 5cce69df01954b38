package sqlrelay.daemons.replication.plan;

import java.security.SecureRandom;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.replication.plan.HiddenCode.Use;
import sqlrelay.daemons.replication.plan.Scanner.Source;

/** Gathers what a statement sets off, following its names through the catalog to any depth. It errs toward more. */
final class Effects {
    private static final SecureRandom RANDOM = new SecureRandom();
    private static final Set<String> ENDS_TRANSACTION = Words.setOf("commit rollback start xa");

    final WritePlan plan;
    final Vocabulary vocabulary;
    final Catalog catalog;
    final Set<String> unknownTables = new HashSet<>();
    final Set<String> unknownTargets = new HashSet<>();

    final Defaults defaults = new Defaults(this);
    final TimeCasts timeCasts = new TimeCasts();

    /** The bodies that write. */
    final Set<Words> writers = new HashSet<>();

    /** Whether the client's text goes through rows in an order of the server's choosing, and whether its code does. */
    boolean scans;

    boolean codeScans;

    /** Whether a foreign key's action goes through rows whose triggers write or draw. */
    boolean cascadesToCode;

    boolean setsSequences;

    /** Whether a write does more than insert. */
    boolean meetsStoredRows;

    /** Whether the client's UPDATE assigns no column of a unique key. */
    boolean keepsKeys;

    /** Whether code assigns one of MariaDB's variables. */
    boolean assigns;

    /** Whether code may set the search path as it goes. */
    boolean movesPath;

    /** Whether the client's text asks MariaDB about the statement before it. */
    boolean asksAboutLast;

    /** The sequences whose last value the client's text asks for. */
    final Set<Relation> peeked = new HashSet<>();

    String otherDatabase = "";
    String refusal = "";

    private final List<String> path;
    private final Set<List<Object>> followed = new HashSet<>();
    private final Deque<Runnable> pending = new ArrayDeque<>();
    private boolean hasDeferredCode;
    private boolean isTrial;
    private boolean seeksOnlyWrites;

    /** Whether what is being followed runs within a routine that sets its own search path. */
    private boolean isSealed;

    Effects(WritePlan plan, Vocabulary vocabulary, Catalog catalog, List<String> path) {
        this.plan = plan;
        this.vocabulary = vocabulary;
        this.catalog = catalog;
        this.path = path;
    }

    /** What this code of PostgreSQL's sets off by itself, under any search path. */
    static Effects of(String code, boolean isCheck, Catalog catalog) {
        return new Effects(new WritePlan(""), Vocabulary.POSTGRESQL, catalog, List.of()).trial(each -> {
            each.seeksOnlyWrites = isCheck;
            each.followOnce(code);
        });
    }

    /** RAND() has only 60 bits of state, so a secret of the statement's own goes in too. */
    static String uuidByRand() {
        byte[] secret = new byte[16];
        RANDOM.nextBytes(secret);
        return "INSERT(INSERT(INSERT(INSERT(MD5(CONCAT('%s',RAND(),RAND())),9,0,'-'),14,1,'-4'),19,1,'-a'),24,0,'-')"
                .formatted(HexFormat.of().formatHex(secret));
    }

    /** Reads the code that has been met, and all that it leads to. */
    void followCode() {
        while (!pending.isEmpty()) {
            pending.remove().run();
        }
        isSealed = false;
        if (hasDeferredCode && !writers.isEmpty() && (!plan.doubt.isEmpty() || drawsAny() || plan.shadowsBuiltIns)) {
            refusal = "it has a deferred trigger, and what that writes at the commit could differ between servers";
        }
    }

    List<Relation> resolve(Words words, int at, int next, boolean anySchema) {
        List<Relation> namesakes = catalog.named(words.name(next - 1));
        if (next > at + 1) {
            String schema = words.name(next - 3);
            return namesakes.stream()
                    .filter(each -> !vocabulary.isPostgres() || each.schema.equals(schema))
                    .toList();
        }
        if (namesakes.size() < 2 || anySchema) {
            return namesakes;
        }
        plan.usesPath = true;
        for (String schema : path) {
            for (Relation each : namesakes) {
                if (each.schema.equals(schema)) {
                    return List.of(each);
                }
            }
        }
        return namesakes;
    }

    void read(Relation relation) {
        plan.read.add(relation);
        if (isNew(relation)) {
            followHooks(relation, "s");
            followExpressions(relation, "s");
            if (relation.kind() == Relation.Kind.UNSAFE || relation.isSequence()) {
                plan.doubt("it reads " + relation + ", which may change by itself");
            }
        }
    }

    void write(Relation relation, String events, boolean keepsKeys) {
        plan.written.add(relation);
        meetsStoredRows |= !events.equals("i");
        if (!isNew(relation, events, keepsKeys)) {
            return;
        }
        if (relation.kind() == Relation.Kind.UNSAFE) {
            refusal = "%s is a foreign table, or one whose writes can't be rolled back".formatted(relation);
        }
        plan.checksParents |= relation.hasForeignKeys;
        plan.usesClock |= relation.stampsTime();
        if (events.contains("i") && relation.autoIncrement() != null) {
            plan.counted.add(relation);
        }
        followHooks(relation, events);
        followExpressions(relation, events);
        // A row that moves to another partition is deleted and inserted. Every unique key holds the partition's.
        boolean mayMove = events.contains("u") && !(keepsKeys && !relation.keys.isEmpty());
        relation.children.forEach(child -> later(false, () -> writePartition(child, mayMove ? events + "id" : events)));
        boolean keysStay = keepsKeys && relation.hooks.stream().allMatch(hook -> "".equals(hook.code()));
        for (Relation.Referrer referrer : relation.referrers) {
            String caused = (events.contains("u") && !keysStay ? referrer.onUpdate() : "")
                    + (events.contains("d") ? referrer.onDelete() : "")
                    + (events.contains("t") ? "t" : "");
            if (!caused.isEmpty()) {
                plan.read.add(referrer.child());
                if (vocabulary.isPostgres()
                        && !isTrial
                        && !referrer.child().hooks.isEmpty()) {
                    Effects fired = trial(each -> each.followHooks(referrer.child(), caused));
                    cascadesToCode |= fired.stores() || fired.plan.usesChance;
                }
                later(false, () -> write(referrer.child(), caused, false));
            }
        }
    }

    void writeUnknown(String name, String schema) {
        unknownTargets.add(name);
        otherDatabase = catalog.isOtherDatabase(schema) ? schema : otherDatabase;
        plan.doubt("it writes " + name + ", which is not a table that the relay knows");
    }

    boolean hasRoutine(String name) {
        return !catalog.routines(name).isEmpty();
    }

    /** Whether a name such as random means the user's code, and not PostgreSQL's, which comes first, or an extension's. */
    boolean hasOwnGenerator(String name, String schema) {
        return catalog.routines(name).stream()
                .filter(routine -> !routine.has('c'))
                .anyMatch(routine ->
                        schema.isEmpty() ? name.equals("uuid_generate_v4") : schema.equals(routine.schema()));
    }

    void call(String name, String schema) {
        if (Vocabulary.OUTSIDE.contains(name)) {
            refusal = name + "() works outside the tables, so it can't be repeated on each server";
        } else if (!vocabulary.harmless().contains(name)
                && (vocabulary.unsteady().contains(name)
                        || catalog.isUnsteadyBuiltIn(name)
                        || name.startsWith("pg_"))) {
            doubtCall(name, !catalog.isBuiltInAggregate(name));
        }
        followRoutines(name, schema);
    }

    void followRoutines(String name, String schema) {
        for (Catalog.Routine routine : catalog.routines(name)) {
            boolean isMeant = schema.isEmpty() || !vocabulary.isPostgres() || schema.equals(routine.schema());
            if (!isMeant || !isNew(routine, name)) {
                continue;
            }
            if (routine.has('c')) {
                doubtCall(name, routine.has('v'));
            } else if (isTrial || !routine.has('i') || !isSteady(routine)) {
                followBody(routine);
            }
        }
    }

    /** Whether its arguments alone decide its value. The order of rows that it makes from them is then the same anywhere. */
    private boolean isSteady(Catalog.Routine routine) {
        Effects body = trial(each -> each.followBody(routine));
        unknownTables.addAll(body.unknownTables);
        timeCasts.addAll(body.timeCasts);
        return !body.varies() && !body.plan.codeMaySet;
    }

    private void followBody(Catalog.Routine routine) {
        Source source = routine.has('p') ? Source.SEALED_BODY : Source.BODY;
        // PostgreSQL runs an immutable function's dynamic SQL read-only.
        boolean ignoresDynamicSql = seeksOnlyWrites && routine.has('i');
        later(
                routine.has('s'),
                () -> follow(routine.body(), source, scanner -> scanner.ignoresDynamicSql = ignoresDynamicSql));
    }

    void follow(@Nullable String code, Source source) {
        follow(code, source, scanner -> {});
    }

    private void follow(@Nullable String code, Source source, Consumer<Scanner> setUp) {
        if (code == null) {
            unreadable("it runs code that the relay can't read");
            return;
        }
        later(false, () -> {
            Words words = new Words(code, vocabulary.stored());
            Source actual = isSealed && source == Source.BODY ? Source.SEALED_BODY : source;
            Scanner scanner = new Scanner(this, words, actual, new Template(code));
            setUp.accept(scanner);
            scanner.scan(0, words.size());
        });
    }

    void followOnce(String code) {
        if (isNew(code)) {
            follow(code, Source.BOUND);
        }
    }

    /** How often a server runs such code is up to its plans, and it may keep the value. So the write is compared. */
    void cue(String name, Use use) {
        if (!catalog.hidden().isEmpty()) {
            catalog.hidden().cuedBy(name, use).forEach(code -> {
                plan.doubt("it may set off code that it doesn't name, and that is not steady: " + code);
                followOnce(code);
            });
        }
    }

    /** What the event triggers set off that pass this test. */
    Effects eventTriggers(Predicate<Catalog.EventTrigger> fires) {
        return trial(each -> catalog.eventTriggers().stream().filter(fires).forEach(on -> each.followOnce(on.call())));
    }

    /** What DDL sets off can't be edited, since the edit would be DDL too. So what it stores is compared. */
    void compareStores(Effects fired, String what) {
        if (fired.stores()) {
            plan.written.addAll(fired.plan.written);
            plan.sequences.addAll(fired.plan.sequences);
            plan.unreadable |= fired.plan.unreadable;
            plan.changesSchema |= fired.plan.changesSchema;
            plan.doubt = "it sets off " + what + ", which may store something else on each server";
        }
    }

    void onStatementInBody(String verb, String next) {
        plan.codeMaySet |= verb.equals("set") || verb.equals("reset");
        boolean changesSchema = (Vocabulary.SCHEMA_VERBS.contains(verb) || verb.equals("refresh"))
                && !(next.equals("(") || next.equals(":") || next.equals("=") || next.equals(";"));
        if (verb.equals("prepare") || verb.equals("copy")) {
            unreadable("it runs dynamic SQL");
        } else if (!vocabulary.isPostgres()
                && (changesSchema || (ENDS_TRANSACTION.contains(verb) && !next.equals("to")))) {
            refusal = "its code commits or changes the schema, which can't be done on all servers as one";
        } else if (changesSchema) {
            plan.changesSchema = true;
            plan.doubt("its code changes the schema");
        }
    }

    void namesThePresent() {
        plan.namesThePresent = true;
        plan.doubt("it has a text that PostgreSQL may read as the present time");
    }

    void unreadable(String reason) {
        plan.unreadable = true;
        plan.doubt(reason);
        if (vocabulary.isPostgres()) {
            plan.changesSchema = true;
            draw(List.of(), false);
        } else {
            refusal = reason + ", and MariaDB could not take back a commit or a schema change in it";
        }
    }

    /** @param sequences none if they can't be told */
    void draw(List<Relation> sequences, boolean onlyCounts) {
        setsSequences |= !onlyCounts;
        List<Relation> meant = sequences.isEmpty() ? List.copyOf(catalog.relations()) : sequences;
        meant.stream().filter(Relation::isSequence).forEach(plan.sequences::add);
    }

    boolean drawsAny() {
        return !plan.sequences.isEmpty() || plan.questions.stream().anyMatch(question -> question.sequence() != null);
    }

    private void writePartition(Relation partition, String events) {
        if (partition.kind() == Relation.Kind.UNSAFE) {
            write(partition, events, false);
        }
        plan.checksParents |= partition.hasForeignKeys;
        followHooks(partition, events);
        followExpressions(partition, events);
        partition.children.forEach(child -> writePartition(child, events));
    }

    /** What some code would set off by itself. */
    Effects trial(Consumer<Effects> start) {
        Effects trial = new Effects(new WritePlan(""), vocabulary, catalog, path);
        trial.isTrial = true;
        start.accept(trial);
        trial.followCode();
        plan.usesPath |= trial.plan.usesPath;
        return trial;
    }

    boolean stores() {
        return !writers.isEmpty() || plan.unreadable || drawsAny();
    }

    /** Whether more than its arguments may decide what it does. */
    boolean varies() {
        return stores()
                || plan.hasServersOwn
                || plan.usesClock
                || plan.usesChance
                || plan.notifies
                || !plan.read.isEmpty()
                || !refusal.isEmpty();
    }

    private void doubtCall(String name, boolean isServersOwn) {
        plan.doubt("what " + name + "() gives may differ between servers", isServersOwn);
    }

    private boolean isNew(Object... step) {
        return followed.add(List.of(isSealed, List.of(step)));
    }

    /** @param seals whether the step is a routine's that sets its own search path */
    private void later(boolean seals, Runnable step) {
        boolean willBeSealed = isSealed || seals;
        pending.add(() -> {
            isSealed = willBeSealed;
            step.run();
        });
    }

    private void followExpressions(Relation relation, String events) {
        relation.expressions.forEach(this::followOnce);
        cue(relation.name, events.contains("i") || events.contains("u") ? Use.WRITE : Use.READ);
    }

    private void followHooks(Relation relation, String events) {
        for (Relation.Hook hook : relation.hooks) {
            boolean isQuery = hook.events().equals("s");
            boolean applies =
                    isQuery || events.chars().anyMatch(event -> hook.events().indexOf(event) >= 0);
            if (applies && isNew(relation, hook, events)) {
                boolean deferred = hook.events().contains("D");
                plan.defers |= deferred;
                hasDeferredCode |= deferred && !"".equals(hook.code());
                Source source = vocabulary.isPostgres() || isQuery ? Source.BOUND : Source.BODY;
                follow(hook.code(), source, scanner -> scanner.passedEvents = isQuery ? events.replace("s", "") : "");
            }
        }
    }
}
