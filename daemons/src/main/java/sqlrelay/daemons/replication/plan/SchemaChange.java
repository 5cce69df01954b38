package sqlrelay.daemons.replication.plan;

import java.util.Set;
import java.util.stream.IntStream;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.daemons.replication.plan.Scanner.Source;
import sqlrelay.daemons.replication.plan.Words.Span;
import sqlrelay.daemons.replication.plan.WritePlan.Kind;

/** Plans DDL. Most of it stores no value; what matters is the kind that fills a table or a new column. */
record SchemaChange(Words words, int verbAt, Effects effects) {
    private static final Set<String> BEFORE_OBJECT = Words.setOf("or replace unlogged unique online ignore");
    private static final Set<String> BEFORE_NAME =
            Words.setOf("table domain materialized view concurrently if not exists only unlogged");
    private static final Set<String> WHOLE_SERVER = Words.setOf("database tablespace system subscription event server");
    private static final Set<String> ENDS_DEFAULT =
            Words.setOf("not null check references unique primary constraint collate generated ,");
    private static final Set<String> FILLS =
            Words.setOf("serial bigserial smallserial serial2 serial4 serial8 identity using auto_increment");
    private static final Set<String> CONVERTS = Words.setOf("type stored");
    private static final Set<String> EVALUATES = Words.setOf("check validate type stored attach");

    void plan() {
        WritePlan plan = effects.plan;
        String verb = words.word(verbAt);
        int objectAt = words.skip(verbAt + 1, BEFORE_OBJECT);
        String object = words.word(objectAt);
        boolean postgres = effects.vocabulary.isPostgres();
        boolean isEventTrigger = object.equals("event") && postgres;
        if ((WHOLE_SERVER.contains(object) && !isEventTrigger && !(postgres && object.equals("server")))
                || (!postgres && (object.equals("schema") || (words.has("definer") && words.has("schedule"))))) {
            throw Planner.refusal(
                    "it concerns a whole server, not the replicated database", "Run it on each server directly.");
        }
        plan.kind = Kind.SCHEMA;
        plan.lock = WritePlan.Lock.DATABASE;
        plan.changesSchema = true;
        plan.usesClock = !postgres;
        if (postgres) {
            noteFixedTimes();
        }
        if (object.equals("table") || object.equals("materialized")) {
            planTable(verb, object, words.skip(objectAt, BEFORE_NAME));
        }
        if (postgres && evaluates(verb, object)) {
            plan.needsCatalog = true;
            int nameAt =
                    words.skip(object.equals("index") ? words.find(objectAt, Set.of("on")) + 1 : objectAt, BEFORE_NAME);
            Effects evaluated = setOffBy(words, nameAt, effects);
            if (object.equals("table") && words.hasAny(nameAt, words.size(), CONVERTS) && evaluated.varies()) {
                fills(nameAt, "it fills a column by code that is not steady");
            }
            effects.compareStores(evaluated, "a check or other code");
        }
    }

    /** All that a definition may set off, from the name of its table or domain on. */
    static Effects setOffBy(Words words, int nameAt, Effects effects) {
        int afterName = words.afterPath(nameAt);
        return effects.trial(each -> {
            each.cue(words.name(afterName - 1), HiddenCode.Use.WRITE);
            new Scanner(each, words, Source.CLIENT, new Template("")).scan(afterName, words.size());
        });
    }

    /** Whether PostgreSQL may evaluate expressions for it, beyond the defaults and queries that are planned apart. */
    private boolean evaluates(String verb, String object) {
        return switch (verb + " " + object) {
            case "alter table", "alter domain" -> words.hasAny(verbAt, words.size(), EVALUATES) || addsMoreThanKey();
            case "create index" ->
                words.has("where") || words.hasAny(words.find(verbAt, Set.of("(")) + 1, words.size(), Set.of("("));
            case "create materialized", "refresh materialized" -> true;
            default -> false;
        };
    }

    private boolean addsMoreThanKey() {
        return words.has("add")
                && (words.has("column") || !words.hasAny(verbAt, words.size(), Set.of("key", "unique")));
    }

    /** PostgreSQL's SELECT ... INTO. */
    void planInto(int intoAt) {
        plan();
        int nameAt = words.skip(intoAt + 1, BEFORE_NAME);
        fills(nameAt, "it fills a new table");
        scan(verbAt, words.size());
    }

    /** A definition keeps the time at which it was made, if that is given as a text or as a partition's bound. */
    private void noteFixedTimes() {
        if (IntStream.range(verbAt, words.size()).anyMatch(words::isMoment)) {
            effects.namesThePresent();
        } else if (words.has("partition")
                && words.hasAny(words.find(verbAt, Set.of("for")), words.size(), effects.vocabulary.clock())) {
            effects.plan.namesThePresent = true;
            effects.plan.doubt("each server would bound the partition by its own clock");
        }
    }

    private void planTable(String verb, String object, int nameAt) {
        int afterName = words.afterPath(nameAt);
        if (verb.equals("alter")) {
            int first = afterName + (words.is(afterName, "wait") ? 2 : words.is(afterName, "nowait") ? 1 : 0);
            words.split(first, words.size(), ",").forEach(clause -> planAlteration(nameAt, clause));
            if (words.hasAny(verbAt, nameAt, Set.of("ignore"))) {
                fills(nameAt, "it drops duplicates");
            }
            return;
        }
        int query = words.find(
                afterName, effects.vocabulary.isPostgres() ? Set.of("as") : Set.of("as", "select", "values"));
        boolean hasRows = (verb.equals("refresh") || query < words.size() || words.has("select"))
                && !(words.is(words.size() - 2, "no") && words.is(words.size() - 1, "data"));
        if (!hasRows || verb.equals("drop")) {
            return;
        }
        if (object.equals("table")) {
            scan(effects.vocabulary.isPostgres() ? query : afterName, words.size());
        }
        fills(nameAt, "it fills a table");
    }

    private void planAlteration(int nameAt, Span clause) {
        if (words.hasAny(clause.from(), clause.to(), FILLS)
                && !words.hasAny(clause.from(), clause.to(), Set.of("index", "btree"))) {
            fills(nameAt, "it fills a column");
        }
        if (!words.is(clause.from(), "add")) {
            return;
        }
        int columnAt = words.skip(clause.from() + 1, Set.of("column"));
        int listAt = words.skip(columnAt, Set.of("if", "not", "exists"));
        if (words.is(listAt, "(")) {
            words.split(listAt + 1, words.closer(listAt), ",").forEach(column -> planColumn(nameAt, column.from()));
        } else if (listAt > columnAt && hasColumn(nameAt, words.name(listAt))) {
            effects.plan.needsCatalog = true;
        } else {
            planColumn(nameAt, listAt);
        }
    }

    /** Then IF NOT EXISTS does nothing, unless the statement drops the column first. */
    private boolean hasColumn(int nameAt, String name) {
        boolean isDropped = IntStream.range(nameAt, words.size())
                .anyMatch(at -> words.is(at, "drop")
                        && words.name(words.skip(at + 1, Set.of("column", "if", "exists")))
                                .equals(name));
        return !isDropped
                && effects.resolve(words, nameAt, words.afterPath(nameAt), false).stream()
                        .flatMap(table -> table.columns().stream())
                        .anyMatch(column -> column.name().equals(name));
    }

    private void planColumn(int nameAt, int columnAt) {
        int keyword = words.find(columnAt, Set.of("default", ","));
        if (!words.is(keyword, "default")) {
            effects.plan.needsCatalog = true;
            if (IntStream.range(columnAt + 1, keyword).anyMatch(at -> effects.catalog.hasDefault(words.name(at)))) {
                fills(nameAt, "it fills a column with the default of its domain");
            }
            return;
        }
        int end = words.find(words.is(keyword + 1, "(") ? keyword + 1 : keyword + 2, ENDS_DEFAULT);
        if (isConstant(keyword + 1, end)) {
            return;
        }
        if (!effects.vocabulary.isPostgres()) {
            // An edit would stay in the table's definition.
            Words fallback = new Words(words.text(keyword + 1, end), effects.vocabulary.stored());
            new Scanner(effects, fallback, Source.BOUND, new Template("")).scan(0, fallback.size());
        } else {
            scan(keyword + 1, end);
            if (!getsAnotherDefault(columnAt)) {
                effects.plan.after.add("ALTER TABLE %s ALTER %s SET DEFAULT %s"
                        .formatted(name(nameAt), words.text(columnAt, columnAt + 1), words.text(keyword + 1, end)));
            }
        }
        fills(nameAt, "it fills a column");
    }

    private boolean getsAnotherDefault(int columnAt) {
        return IntStream.range(verbAt, words.size())
                .anyMatch(at -> words.is(at + 1, "set")
                        && words.is(at + 2, "default")
                        && words.name(at).equals(words.name(columnAt)));
    }

    /** On MariaDB an expression stands in brackets, so a literal is all of its default. */
    private boolean isConstant(int at, int end) {
        boolean isLiteral = words.kind(at) == TokenKind.NUMBER
                || Set.of("null", "true", "false").contains(words.word(at))
                || (words.kind(at) == TokenKind.STRING && !words.isMoment(at));
        boolean mayCall = words.hasAny(at, end, Set.of("(")) || words.hasAny(at, end, Vocabulary.BARE_CLOCK);
        return isLiteral && !(mayCall && effects.vocabulary.isPostgres());
    }

    /** On MariaDB a difference can't be rolled back, so a doubt is a refusal, and the table is compared afterwards. */
    private void fills(int nameAt, String what) {
        effects.plan.madeTable =
                effects.vocabulary.isPostgres() ? name(nameAt) : words.name(words.afterPath(nameAt) - 1);
        if (effects.vocabulary.isPostgres()) {
            effects.plan.doubt(what);
        }
    }

    private String name(int at) {
        return words.text(at, words.afterPath(at));
    }

    private void scan(int from, int to) {
        new Scanner(effects, words, Source.CLIENT, effects.plan.template).scan(from, to);
    }
}
