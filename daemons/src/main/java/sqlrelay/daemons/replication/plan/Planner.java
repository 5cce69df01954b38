package sqlrelay.daemons.replication.plan;

import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.daemons.replication.plan.Scanner.Source;

/** Reads one statement, and works out how to make it do the same on every copy; or throws the refusal. */
public final class Planner {
    private static final Set<String> QUERY_VERBS = Words.setOf("select with values table ( declare copy set");
    private static final Set<String> EXPLAINED =
            Words.setOf("execute select with values table insert update delete merge create");

    private final Words words;
    private final Vocabulary vocabulary;
    private final int verbAt;
    private final String verb;
    private final int intoAt;
    private final TemporaryDdl temporaryDdl;
    private final boolean bindsOwnTypes;

    /** @param bindsOwnTypes whether a parameter has one of the user's own types, which the text need not name */
    public Planner(String sql, LexicalRules rules, boolean bindsOwnTypes) {
        this.bindsOwnTypes = bindsOwnTypes;
        this.words = new Words(sql, rules);
        this.vocabulary = rules.family() == LexicalRules.Family.POSTGRESQL ? Vocabulary.POSTGRESQL : Vocabulary.MARIADB;
        this.verbAt = words.is(0, "set") && words.is(1, "statement") ? words.find(0, Set.of("for")) + 1 : 0;
        this.verb = words.word(verbAt);
        this.intoAt = findInto();
        this.temporaryDdl = new TemporaryDdl(words, verbAt, verb, intoAt);
    }

    /** A PostgreSQL string literal. */
    public static String literal(String text) {
        return "E'" + text.replace("\\", "\\\\").replace("'", "''") + "'";
    }

    public static RelayError refusal(String reason, String hint) {
        return new RelayError(
                ErrorKind.UNSUPPORTED, "this statement can't be replicated: " + Utf8View.toText(reason), "", hint);
    }

    /** Its first two words, in lower case. */
    public String opening() {
        return verb + " " + words.word(verbAt + 1);
    }

    /** The string that it ends in, or empty. */
    public String lastString() {
        return words.kind(words.size() - 1) == TokenKind.STRING ? words.string(words.size() - 1) : "";
    }

    /** Whether it concerns only the session, whatever the catalog holds. */
    public boolean isForLead() {
        return words.size() == 0
                || (vocabulary.leadVerbs().contains(verb) && !(verb.equals("set") && words.has("(")))
                || (verb.equals("explain") && !isAnalyzed())
                || (verb.equals("lock") && !words.has("write"))
                || (verb.equals("drop") && (words.is(verbAt + 1, "temporary") || words.is(verbAt + 1, "prepare")))
                || (verb.equals("execute") && !words.is(verbAt + 1, "immediate") && !passesCall());
    }

    /** The prepared statement that it makes, runs or drops. */
    public String statementName() {
        int at = verb.equals("explain") ? words.find(verbAt, Set.of("execute")) : verbAt;
        return words.name(
                words.is(at + 1, "prepare") && !verb.equals("prepare") && words.isName(at + 2) ? at + 2 : at + 1);
    }

    /** Whether it is PostgreSQL's DEALLOCATE ALL or DISCARD ALL. */
    public boolean dropsAllStatements() {
        return (verb.equals("deallocate") || verb.equals("discard")) && words.is(words.size() - 1, "all");
    }

    /** Whether it runs a prepared statement by its name. */
    public boolean executes() {
        return verb.equals("explain")
                ? vocabulary.isPostgres() && isAnalyzed() && words.is(words.find(verbAt, EXPLAINED), "execute")
                : verb.equals("execute") && !words.is(verbAt + 1, "immediate");
    }

    /** The text that MariaDB's PREPARE or EXECUTE IMMEDIATE is given, if that is one literal. */
    public @Nullable String preparedText() {
        int at = verb.equals("prepare") ? verbAt + 3 : verbAt + 2;
        boolean isLiteral = words.kind(at) == TokenKind.STRING && (at + 1 == words.size() || words.is(at + 1, "using"));
        return isLiteral && !vocabulary.isPostgres() ? words.string(at) : null;
    }

    /** Whether it is upkeep of a kind that PostgreSQL's event triggers see. */
    public boolean mayFireTriggers() {
        return verb.equals("create") || verb.equals("drop") || verb.equals("reindex");
    }

    /** Whether it is of a kind that stores nothing unless it names a write, or code that does. */
    public boolean isQuery() {
        return QUERY_VERBS.contains(verb)
                && !words.hasAny(0, words.size(), Vocabulary.OUTSIDE)
                && intoAt == words.size();
    }

    /** Whether it runs on every copy outside a transaction. */
    public boolean isUpkeep() {
        boolean postgres = vocabulary.isPostgres();
        return vocabulary.upkeepVerbs().contains(verb)
                || (!postgres && verb.equals("analyze") && words.find(verbAt, Set.of("table")) < verbAt + 3)
                || (postgres && (verb.equals("create") || verb.equals("drop")) && words.has("concurrently"));
    }

    /** Whether it is DDL on more than temporary objects. */
    public boolean isSchemaChange(Set<String> temporaries) {
        if (!temporaryName().isEmpty() || temporaryDdl.isOn(temporaries)) {
            return false;
        }
        return vocabulary.isPostgres()
                ? !Vocabulary.DATA_VERBS.contains(verb)
                        && !Set.of("truncate", "explain", "declare", "prepare", "execute", "set")
                                .contains(verb)
                : Vocabulary.SCHEMA_VERBS.contains(verb);
    }

    /** The temporary object that it makes, or empty. */
    public String temporaryName() {
        return temporaryDdl.name();
    }

    /** What PostgreSQL's statement about indexes names, if only the server can tell whether that is temporary. */
    public List<String> indexSubjects() {
        return vocabulary.isPostgres() ? temporaryDdl.indexSubjects() : List.of();
    }

    /** Whether it is VACUUM or its like, of a table that only the lead has. */
    public boolean tendsTemporary(Set<String> temporaries) {
        return Vocabulary.SCHEMA_VERBS.contains(verb)
                ? temporaryDdl.isOn(temporaries)
                : IntStream.range(verbAt + 1, words.size())
                        .mapToObj(words::name)
                        .anyMatch(temporaries::contains);
    }

    /**
     * Plans it by this catalog.
     *
     * @param path the session's schemas, in order
     * @param temporaries the temporary objects that the session may have, on the lead alone
     */
    public WritePlan plan(Catalog catalog, List<String> path, Set<String> temporaries) {
        WritePlan plan = new WritePlan(words.sql());
        plan.settingsAt = verbAt > 0 ? words.end(1) : -1;
        Effects effects = new Effects(plan, vocabulary, catalog, path);
        if (bindsOwnTypes) {
            catalog.hidden().cues().forEach(cue -> effects.cue(cue, HiddenCode.Use.MENTION));
        }
        boolean leadOnly = false;
        if (isSchemaChange(temporaries)) {
            new SchemaChange(words, verbAt, effects).plan();
            noteOtherDatabases(effects);
        } else if (intoAt < words.size() && temporaryName().isEmpty()) {
            new SchemaChange(words, verbAt, effects).planInto(intoAt);
        } else if (Vocabulary.DATA_VERBS.contains(verb) || verb.equals("truncate")) {
            planData(effects);
            leadOnly = !temporaryName().isEmpty();
        } else {
            planIndirect(effects);
            leadOnly = true;
        }
        effects.followCode();
        plan.takesTimesFromJson = effects.timeCasts.takesJson();
        if (plan.takesTimesFromJson && ClockWords.areInJson(words.sql())) {
            effects.namesThePresent();
        }
        if (plan.changesSchema || !plan.before.isEmpty()) {
            effects.compareStores(effects.eventTriggers(any -> true), "an event trigger");
        } else if (vocabulary.isPostgres() && (!temporaryName().isEmpty() || temporaryDdl.isOn(temporaries))) {
            temporaryDdl.noteCode(effects);
        }
        new Verdict(verb, effects, temporaries).reach(leadOnly);
        return plan;
    }

    /** Refuses upkeep that would set off a write, since each copy would commit that by itself. */
    public void requireNoWrite(Catalog catalog) {
        Effects effects = new Effects(new WritePlan(""), vocabulary, catalog, List.of());
        String tag = verb.equals("reindex") ? verb : verb + " index";
        if (effects.eventTriggers(trigger -> trigger.upkeep().contains(tag)).stores()
                || (verb.equals("create")
                        && SchemaChange.setOffBy(words, words.find(verbAt, Set.of("on")) + 1, effects)
                                .stores())) {
            throw refusal(
                    "it sets off an event trigger or other code that writes, outside a transaction",
                    "Leave out CONCURRENTLY, or disable the trigger meanwhile.");
        }
    }

    private boolean isAnalyzed() {
        return words.has("analyze") || words.has("analyse");
    }

    private boolean passesCall() {
        return vocabulary.isPostgres() && words.hasAny(verbAt + 3, words.size(), Set.of("("));
    }

    private int findInto() {
        boolean isQuery = verb.equals("select") || verb.equals("with");
        int at = isQuery && vocabulary.isPostgres() ? words.find(verbAt, Set.of("into", "insert", "merge")) : -1;
        return words.is(at, "into") ? at : words.size();
    }

    private void noteOtherDatabases(Effects effects) {
        for (int at = 0; at < words.size() && !verb.equals("grant") && !verb.equals("revoke"); at++) {
            if (words.is(at + 1, ".") && effects.catalog.isOtherDatabase(words.name(at))) {
                effects.otherDatabase = words.name(at);
            }
        }
    }

    /** A statement that holds another, which can then run only on the lead. */
    private void planIndirect(Effects effects) {
        if (verb.equals("lock")) {
            throw refusal(
                    "LOCK TABLES ... WRITE keeps out the relay's own locks",
                    "Use a transaction; dump with --skip-add-locks.");
        }
        if (!Set.of("explain", "analyze", "declare", "prepare", "execute", "set")
                        .contains(verb)
                && !Vocabulary.SCHEMA_VERBS.contains(verb)) {
            throw refusal(
                    "the relay doesn't know what it does",
                    "Run it on each server directly, then \"relayctl copies verify\".");
        }
        if (!vocabulary.isPostgres() && (verb.equals("prepare") || verb.equals("execute"))) {
            String text = preparedText();
            effects.follow(text, Source.BOUND);
            effects.followCode();
            Planner inner = new Planner(text == null ? "" : text, vocabulary.stored(), false);
            if (effects.assigns || inner.verb.equals("set")) {
                throw refusal(
                        "it sets a variable, which would change on one server only",
                        "Send that as a statement of its own.");
            }
            return;
        }
        if (words.has("create") && verb.equals("explain")) {
            effects.plan.changesSchema = true;
        }
        int from = Vocabulary.SCHEMA_VERBS.contains(verb) ? words.find(verbAt, Set.of("as", "select")) : verbAt + 1;
        new Scanner(effects, words, Source.CLIENT, new Template("")).scan(from, words.size());
        if (Vocabulary.SCHEMA_VERBS.contains(verb) && temporaryName().isEmpty()) {
            effects.unknownTargets.addAll(temporaryDdl.subjects());
        }
    }

    private void planData(Effects effects) {
        WritePlan plan = effects.plan;
        Scanner scanner = new Scanner(effects, words, Source.CLIENT, plan.template);
        plan.returnsRows = words.has("returning");
        plan.atomic = vocabulary.isPostgres() || !verb.equals("call");
        if (verb.equals("do") && vocabulary.isPostgres()) {
            boolean isPlpgsql = !words.has("language") || words.has("plpgsql");
            int bodyAt = words.kind(verbAt + 1) == TokenKind.STRING ? verbAt + 1 : words.size() - 1;
            effects.follow(
                    isPlpgsql && words.kind(bodyAt) == TokenKind.STRING ? words.string(bodyAt) : null, Source.BODY);
        } else if (verb.equals("copy") || verb.equals("load")) {
            new Load(words, verbAt, effects).plan(scanner);
        } else if (Vocabulary.WRITE_VERBS.contains(verb)) {
            new RowWrite(words, verbAt, effects).plan(scanner);
        } else {
            scanner.scan(verbAt, words.size());
            if (words.is(words.skip(verbAt, Set.of("(")), "with") && !plan.written.isEmpty()) {
                plan.doubt("it has a WITH");
            }
        }
    }
}
