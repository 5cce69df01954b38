package sqlrelay.daemons.replication.plan;

import java.util.Set;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.daemons.replication.plan.Scanner.Source;
import sqlrelay.daemons.replication.plan.Words.Span;
import sqlrelay.daemons.replication.plan.WritePlan.Kind;

/** Plans DDL. Most of it stores no value; what matters is the kind that fills a table or a new column. */
record SchemaChange(Words words, int verbAt, Effects effects) {
    private static final Set<String> BEFORE_OBJECT = Words.setOf("or replace unlogged unique online ignore");
    private static final Set<String> BEFORE_NAME =
            Words.setOf("table materialized view concurrently if not exists only unlogged");
    private static final Set<String> WHOLE_SERVER = Words.setOf("database tablespace system subscription event server");
    private static final Set<String> ENDS_DEFAULT =
            Words.setOf("not null check references unique primary constraint collate generated ,");
    private static final Set<String> FILLS =
            Words.setOf("serial bigserial smallserial serial4 serial8 identity using auto_increment");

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
        if (object.equals("table") || object.equals("materialized")) {
            planTable(verb, object, words.skip(objectAt, BEFORE_NAME));
        }
    }

    /** PostgreSQL's SELECT ... INTO. */
    void planInto(int intoAt) {
        plan();
        int nameAt = words.skip(intoAt + 1, BEFORE_NAME);
        fills(nameAt, "it fills a new table");
        scan(verbAt, words.size());
    }

    private void planTable(String verb, String object, int nameAt) {
        int afterName = words.afterPath(nameAt);
        if (verb.equals("alter")) {
            words.split(afterName, words.size(), ",").forEach(clause -> planAlteration(nameAt, clause));
            return;
        }
        int query = words.find(afterName, Set.of("as", "select"));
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
        int keyword = words.find(clause.from(), Set.of("default", ","));
        if (!words.is(clause.from(), "add") || !words.is(keyword, "default") || isConstant(keyword + 1)) {
            return;
        }
        int columnAt = words.skip(clause.from() + 1, Set.of("column"));
        int end = words.find(keyword + 2, ENDS_DEFAULT);
        if (!effects.vocabulary.isPostgres()) {
            // An edit would stay in the table's definition.
            Words fallback = new Words(words.text(keyword + 1, end), effects.vocabulary.stored());
            new Scanner(effects, fallback, Source.BOUND, new Template("")).scan(0, fallback.size());
        } else if (!words.is(columnAt, "if")) {
            scan(keyword + 1, end);
            effects.plan.after.add("ALTER TABLE %s ALTER %s SET DEFAULT %s"
                    .formatted(name(nameAt), words.text(columnAt, columnAt + 1), words.text(keyword + 1, end)));
        }
        fills(nameAt, "it fills a column");
    }

    private boolean isConstant(int at) {
        return words.kind(at) == TokenKind.NUMBER
                || Set.of("null", "true", "false").contains(words.word(at))
                || (words.kind(at) == TokenKind.STRING && !Planner.isMoment(words.string(at)));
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
