package sqlrelay.daemons.replication.plan;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.daemons.replication.plan.HiddenCode.Use;

/** Goes through one text, and tells {@link Effects} of each table, function and word that matters. */
final class Scanner {

    private static final Set<String> ENDS_TABLE_LIST =
            Words.setOf("where set select group order having returning limit union except intersect values window ;");
    private static final Set<String> BEFORE_TABLE = Words.setOf("from join straight_join using , ( only table");
    private static final Set<String> TAKES_FROM = Words.setOf("extract substring trim overlay");
    private static final Set<String> BEFORE_OTHER_UPDATE = Words.setOf("for key on");
    private static final Set<String> BEFORE_STATEMENT = Words.setOf("; begin then else loop do atomic repeat");
    private static final Set<String> ABOUT_LAST = Words.setOf("row_count found_rows");
    private static final Set<String> NAMES_OF_PATH = Words.setOf("search_path schema");
    private static final Set<String> INTEGERS = Words.setOf("int integer int4 bigint int8");
    private static final Set<String> SYSTEM_SCHEMAS =
            Words.setOf("pg_catalog information_schema performance_schema mysql sys");

    /** Where a text comes from. */
    enum Source {
        /** The client's statement or a default that goes into it, which can be edited. */
        CLIENT,
        /** A routine's or a trigger's body, whose names are looked up when it runs. */
        BODY,
        /** A body with a search path of its own, or run within one. */
        SEALED_BODY,
        /** A view or policy, bound to its functions for good. */
        BOUND
    }

    private record TableList(boolean isOpen, String events) {}

    private final Effects effects;
    private final WritePlan plan;
    private final Vocabulary vocabulary;
    private final Words words;
    private final Source source;
    private final Template template;
    private final SequenceCalls sequences;
    private final WithNames withNames;
    private final Deque<TableList> outerLists = new ArrayDeque<>();
    private boolean inTableList;
    private int updatedTables;

    /** What befalls every table of the current list: MariaDB's UPDATE and DELETE and TRUNCATE can name several. */
    private String listEvents = "";

    /** The token that names the table whose defaults the caller sees to. */
    int ownTarget = -1;

    /** The tokens that are evaluated exactly once, so that a value from the lead can stand for a call. */
    Words.Span once = new Words.Span(0, 0);

    /** What is done to the tables that it reads: a write to a view goes on to them. */
    String passedEvents = "";

    boolean ignoresDynamicSql;

    Scanner(Effects effects, Words words, Source source, Template template) {
        this.effects = effects;
        this.plan = effects.plan;
        this.vocabulary = effects.vocabulary;
        this.words = words;
        this.source = source;
        this.template = template;
        this.sequences = new SequenceCalls(effects, words, source, template);
        this.withNames = new WithNames(words);
    }

    void scan(int from, int to) {
        effects.cue("", Use.MENTION);
        for (int at = from; at < to; ) {
            at = words.isName(at) && !words.is(at - 1, ".") ? onName(at) : onOther(at);
        }
    }

    private void onOperator(int at) {
        HiddenCode hidden = effects.catalog.hidden();
        if (!hidden.isEmpty()) {
            hidden.symbolsAt(words.sql(), words.start(at)).forEach(symbol -> effects.cue(symbol, Use.MENTION));
        }
    }

    private int onOther(int at) {
        effects.assigns |= source != Source.CLIENT && isAssigned(at);
        plan.codeMaySet |= effects.assigns;
        if (words.is(at, "(")) {
            outerLists.push(new TableList(inTableList, listEvents));
            inTableList &= !opensArguments(at);
        } else if (words.is(at, ")") && !outerLists.isEmpty()) {
            TableList outer = outerLists.pop();
            inTableList = outer.isOpen();
            listEvents = outer.events();
        } else if (words.is(at, ";")) {
            endList();
        } else if (vocabulary.isPostgres()) {
            if (words.isMoment(at)) {
                effects.namesThePresent();
            } else if (words.kind(at) == TokenKind.SYMBOL) {
                onOperator(at);
            } else if (words.isName(at) && effects.hasRoutine(words.name(at))) {
                effects.call(words.name(at), ""); // As in (value).function.
            }
        } else if (words.is(at, "@") && (words.is(at + 1, "@") || words.is(words.afterPath(at + 1), ":"))) {
            plan.doubt("it reads a server's variable, or assigns one as it goes");
        } else if (words.is(at, "@") && words.is(at - 1, "set") && source == Source.BODY) {
            effects.writers.add(words);
        }
        return at + 1;
    }

    /** A parameter or a column may have the name of a table, as in FROM unnest(tags). */
    private boolean opensArguments(int at) {
        return vocabulary.isPostgres()
                && words.isName(at - 1)
                && !BEFORE_TABLE.contains(words.word(at - 1))
                && !words.is(at - 1, "lateral");
    }

    private boolean isAssigned(int at) {
        return words.is(at, "@")
                && (words.is(at - 1, "set") || words.is(at - 1, "into") || words.is(words.afterPath(at + 1), ":"));
    }

    private int onName(int at) {
        int next = words.afterPath(at);
        String word = next == at + 1 ? words.word(at) : "";
        if (next > at + 1 && effects.catalog.isOtherDatabase(words.name(at))) {
            effects.otherDatabase = words.name(at);
        }
        int afterWrite = onVerb(word, at);
        if (afterWrite > at) {
            return afterWrite;
        }
        onKeyword(word, at);
        if (vocabulary.isPostgres()) {
            effects.timeCasts.onName(words, at, next);
        }
        if (isServersOwn(at, next)) {
            doubtWord(words.name(next - 1), true);
        }
        boolean isTablePlace = (inTableList || words.is(at - 1, "table")) && BEFORE_TABLE.contains(words.word(at - 1));
        if (!isTablePlace || words.is(next, "(")) {
            effects.cue(words.name(next - 1), Use.MENTION);
        }
        if (words.is(next, "%") && next > at + 1) {
            effects.cue(words.name(next - 3), Use.MENTION); // As in table.column%TYPE.
        }
        if (words.is(next, "(") || Vocabulary.BARE_CLOCK.contains(word) || words.is(at - 1, "call")) {
            onCall(at, next);
        } else if (isTablePlace) {
            onTable(at, next);
        } else if (words.is(at - 2, "value") && words.is(at - 1, "for")) {
            onSequence(words.is(at - 3, "next") ? "nextval" : "lastval", at - 3, next, resolve(at, next));
        } else if (next > at + 1 && effects.catalog.takesRow(words.name(next - 1))) {
            effects.call(words.name(next - 1), "");
        }
        return next;
    }

    /** Gives the token to go on from, if a write begins here. */
    private int onVerb(String word, int at) {
        if (isNoVerb(word, at)) {
            return at;
        }
        return switch (word) {
            case "insert" -> {
                boolean upserts = (words.has("conflict") || words.has("duplicate")) && words.has("update");
                yield words.is(at + 1, "values")
                        ? at
                        : onTarget(words.skip(at + 1, vocabulary.modifiers()), upserts ? "iu" : "i");
            }
            case "replace" -> words.is(at - 1, "or") ? at : onTarget(words.skip(at + 1, vocabulary.modifiers()), "id");
            case "merge" -> {
                plan.doubt("it has a MERGE");
                yield words.is(at + 1, "into") ? onTarget(words.skip(at + 1, vocabulary.modifiers()), "iud") : at;
            }
            case "update" -> onTargets(words.skip(at + 1, vocabulary.modifiers()), "u");
            case "delete" -> {
                int from = words.find(at, Set.of("from", ";", "when"));
                yield words.is(from, "from") ? onTargets(words.skip(from + 1, vocabulary.modifiers()), "d") : at;
            }
            case "truncate" -> onTargets(words.skip(at + 1, vocabulary.modifiers()), "t");
            default -> at;
        };
    }

    /** INSERT(), REPLACE() and TRUNCATE() are functions too, and UPDATE is also part of locking clauses and upserts. */
    private boolean isNoVerb(String word, int at) {
        if (!word.equals("update")) {
            return words.is(at + 1, "(");
        }
        return words.is(at + 1, "set") || (BEFORE_OTHER_UPDATE.contains(words.word(at - 1)) && !followsSettings(at));
    }

    private boolean followsSettings(int at) {
        int back = at - 1;
        while (back >= 0 && !words.is(back, ";") && !words.is(back, "select") && !words.is(back, "statement")) {
            back--;
        }
        return words.is(at - 1, "for") && words.is(back, "statement") && words.is(back - 1, "set");
    }

    private int onTargets(int at, String events) {
        noteScan(at != ownTarget);
        inTableList = true;
        listEvents = vocabulary.isPostgres() && !events.equals("t") ? "" : events;
        return onTarget(at, events);
    }

    int onTarget(int at, String events) {
        if (!words.isName(at)) {
            return at;
        }
        int next = words.afterPath(at);
        List<Relation> targets = resolve(at, next);
        if (source != Source.CLIENT) {
            effects.writers.add(words);
        }
        if (targets.isEmpty()) {
            effects.writeUnknown(words.name(next - 1), next > at + 1 ? words.name(next - 3) : "");
        }
        for (Relation target : targets) {
            effects.write(target, events, at == ownTarget && effects.keepsKeys);
            if (events.contains("i") && at != ownTarget) {
                effects.defaults.useAllBut(target, words.has("default") ? Set.of() : listedColumns(next));
            } else if (events.contains("u") && (at != ownTarget || !events.contains("i")) && words.has("default")) {
                effects.defaults.useAllBut(target, Set.of());
            }
        }
        return next;
    }

    private Set<String> listedColumns(int afterTable) {
        int open = words.is(afterTable, "as") ? afterTable + 2 : afterTable;
        Set<String> names = new HashSet<>();
        if (words.is(open, "(") && !Vocabulary.DATA_VERBS.contains(words.word(open + 1))) {
            words.split(open + 1, words.closer(open), ",").forEach(item -> names.add(words.name(item.from())));
        }
        return names;
    }

    private void onKeyword(String word, int at) {
        if (word.equals("from") || word.equals("join") || word.equals("using")) {
            inTableList |= !words.is(at - 1, "distinct")
                    && !(word.equals("from") && TAKES_FROM.contains(words.word(words.opener(at) - 1)));
        } else if (ENDS_TABLE_LIST.contains(word) && !words.is(at - 1, "for")) { // As in USE INDEX FOR ORDER BY.
            endList();
        } else if (word.equals("with")) {
            withNames.onWith(at);
        }
        boolean comparesNulls = word.equals("distinct") && words.is(at + 1, "from");
        if ((Vocabulary.ORDER_WORDS.contains(word) && !comparesNulls)
                || (word.equals("group") && !vocabulary.isPostgres())
                || (word.equals("array") && words.is(at + 1, "("))) {
            doubtWord(word, false);
        } else if (word.equals("skip") && words.is(at + 1, "locked")) {
            doubtWord("skip locked", false);
        } else if (word.equals("current") && words.is(at + 1, "of")) {
            plan.doubt("its cursor is open on one server only");
        } else if (word.equals("in") && (words.is(at + 1, "update") || words.is(at + 1, "delete"))) {
            doubtWord("returning", false); // PL/pgSQL loops over its rows.
        } else if (word.equals("select")
                && !vocabulary.isPostgres()
                && BareColumns.standBesideCount(words, at, effects.catalog)) {
            plan.doubt("it has a column beside COUNT(), which each server may take from another row");
        }
        noteScan(word.equals("table") && vocabulary.isPostgres());
        noteScan(word.equals("select") && words.is(words.find(at, Set.of("from", ";")), "from"));
        if (source != Source.CLIENT && (at == 0 || BEFORE_STATEMENT.contains(words.word(at - 1)))) {
            effects.onStatementInBody(word, words.word(at + 1));
            effects.movesPath |= word.equals("set") && words.hasAny(at + 1, at + 3, NAMES_OF_PATH);
        }
        if (source != Source.CLIENT && word.equals("execute") && !ignoresDynamicSql) {
            effects.unreadable("it runs dynamic SQL");
        }
    }

    private void doubtWord(String word, boolean isServersOwn) {
        plan.doubt("what its " + word.toUpperCase(Locale.ROOT) + " gives may differ between servers", isServersOwn);
    }

    /** What the client's own RETURNING shows is stored nowhere. */
    private boolean isServersOwn(int at, int next) {
        return vocabulary.isPostgres()
                && Vocabulary.SERVERS_OWN.contains(words.name(next - 1))
                && !(words.is(at - 4, "nextval") || words.is(at - 4, "currval"))
                && !(source == Source.CLIENT && at > words.find(0, Set.of("returning")));
    }

    private void noteScan(boolean scans) {
        effects.scans |= scans && source == Source.CLIENT;
        effects.codeScans |= scans && source != Source.CLIENT;
    }

    private void endList() {
        inTableList = false;
        listEvents = "";
    }

    private void onTable(int at, int next) {
        String events = listEvents + passedEvents;
        if (next == at + 1 && events.isEmpty() && withNames.areMeantAt(at)) {
            return;
        }
        List<Relation> tables = resolve(at, next);
        if (tables.isEmpty()) {
            effects.unknownTables.add(words.name(next - 1));
            if (words.name(at).startsWith("pg_") || SYSTEM_SCHEMAS.contains(words.name(at))) {
                plan.doubt("it reads a server's own tables");
            }
        }
        for (Relation table : tables) {
            if (!events.isEmpty()) {
                effects.write(table, events, false);
            }
            if (events.contains("u") && !vocabulary.isPostgres() && ++updatedTables > 1) {
                plan.doubt(KeyedWrite.JOINS);
            }
            if (events.contains("i")) {
                effects.defaults.useAllBut(table, Set.of());
            }
            effects.read(table);
            if (source == Source.BODY || source == Source.SEALED_BODY || effects.writers.contains(words)) {
                plan.doubt("its code reads " + table + ", perhaps in another order on each server");
            }
        }
    }

    private void onCall(int at, int next) {
        String name = words.name(next - 1);
        String schema = next > at + 1 ? words.name(next - 3) : "";
        int end = words.is(next, "(") ? words.closer(next) + 1 : next;
        boolean isBare = vocabulary.isPostgres() && end == next + 2;
        boolean isOwn = (isBare && vocabulary.chance().contains(name))
                ? effects.hasOwnGenerator(name, schema)
                : (vocabulary.isPostgres() && effects.hasRoutine(name));
        if (!isBare) {
            effects.followRoutines(name, schema); // They may overload a built-in, such as nextval().
        }
        if (!isOwn && (vocabulary.clock().contains(name) || vocabulary.chance().contains(name))) {
            onClockOrChance(name, schema, at, next, end);
        } else if (name.equals("nextval")
                || name.equals("setval")
                || name.equals("currval")
                || name.equals("lastval")) {
            onSequence(name, at, end, sequences.argument(next + 1));
        } else if (name.equals("last_insert_id") && !vocabulary.isPostgres()) {
            if (end == next + 2) {
                onSequence("lastval", at, end, List.of());
            }
        } else if (name.equals("pg_notify")) {
            plan.notifies = true;
            standIn(name, schema, at, next);
        } else {
            if (name.equals("set_config") && vocabulary.isPostgres()) {
                onSetConfig(next + 1);
            }
            effects.asksAboutLast |= source == Source.CLIENT && !vocabulary.isPostgres() && ABOUT_LAST.contains(name);
            if (name.equals("pg_typeof") && isCastToNumber(at, end)) {
                doubtWord(name, true);
            }
            boolean spansTwoTimes = name.equals("age") && words.is(words.find(next + 1, Set.of(",")), ",");
            if (!spansTwoTimes || isOwn) {
                effects.call(name, schema);
            }
        }
    }

    private boolean isCastToNumber(int at, int end) {
        int outside = words.skip(end, Set.of(")"));
        boolean isCast = words.is(outside, "::") || (words.is(end, "as") && words.is(at - 2, "cast"));
        return isCast && INTEGERS.contains(words.name(words.afterPath(outside + 1) - 1));
    }

    private void onSetConfig(int nameAt) {
        boolean isAlone = words.is(nameAt + 1, ",") || (words.is(nameAt + 1, "::") && words.is(nameAt + 3, ","));
        boolean isLiteral = words.kind(nameAt) == TokenKind.STRING;
        boolean isBound = source == Source.CLIENT && words.kind(nameAt) == TokenKind.PARAMETER;
        // One of the application's own is read by current_setting(), which is doubted anyway.
        boolean isOwn = isLiteral && words.string(nameAt).contains(".");
        boolean isComputed = !isOwn && !(isAlone && (isLiteral || isBound));
        plan.codeMaySet |= source != Source.CLIENT;
        plan.computesSetting |= isComputed;
        effects.movesPath |= isComputed || (isLiteral && words.string(nameAt).equalsIgnoreCase("search_path"));
    }

    private void onClockOrChance(String name, String schema, int at, int next, int end) {
        if (vocabulary.clock().contains(name)) {
            plan.usesClock = true;
        } else {
            plan.usesChance = true;
        }
        if (vocabulary.isPostgres()) {
            standIn(name, schema, at, next);
        } else if (name.equals("sysdate") || name.equals("uuid")) {
            if (source != Source.CLIENT) {
                plan.doubt("its code calls " + name + "()");
            } else if (name.equals("sysdate")) {
                template.replace(words.start(at), words.end(at), "now");
            } else {
                template.replace(words.start(at), words.end(end - 1), Effects.uuidByRand());
            }
        }
    }

    private void standIn(String name, String schema, int at, int next) {
        boolean isKeyword = Vocabulary.BARE_CLOCK.contains(name);
        if (source == Source.CLIENT) {
            template.replace(
                    words.start(at),
                    words.end(next - 1),
                    Vocabulary.SAME + ".\"" + name + "\"" + (words.is(next, "(") ? "" : "()"));
        } else if (source == Source.BODY && !isKeyword && schema.isEmpty()) {
            plan.shadowsBuiltIns = true;
        } else if (!name.equals("pg_notify")) {
            plan.doubt(
                    "its code has " + name + " where the relay can't replace it; in a function, a plain now() works");
        }
    }

    private void onSequence(String function, int at, int end, List<Relation> meant) {
        sequences.onCall(function, at, end, meant, at >= once.from() && at < once.to());
    }

    private List<Relation> resolve(int at, int next) {
        return effects.resolve(words, at, next, source == Source.SEALED_BODY);
    }
}
