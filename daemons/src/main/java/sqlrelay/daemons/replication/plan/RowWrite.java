package sqlrelay.daemons.replication.plan;

import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.replication.plan.WritePlan.Lock;
import sqlrelay.daemons.replication.plan.WritePlan.Question;

/** Plans INSERT, REPLACE, UPDATE and DELETE, and tells whether row locks are enough. */
record RowWrite(Words words, int verbAt, Effects effects) {
    private static final Set<String> SKIPS_ROWS = Words.setOf("conflict duplicate ignore");

    void plan(Scanner scanner) {
        String verb = words.word(verbAt);
        WritePlan plan = effects.plan;
        int tableAt = words.skip(
                (verb.equals("delete") ? words.find(verbAt, Set.of("from")) : verbAt) + 1,
                effects.vocabulary.modifiers());
        int next = words.afterPath(tableAt);
        Relation table = words.isName(tableAt) ? Relation.only(effects.resolve(words, tableAt, next, false)) : null;
        plan.target = table;
        boolean skipsRows = verb.equals("replace") || words.hasAny(verbAt, words.size(), SKIPS_ROWS);
        boolean keyed = false;
        Insert insert = null;
        if (verb.equals("insert") || verb.equals("replace")) {
            insert = table == null ? null : Insert.read(words, next, table, effects.catalog);
            if (insert != null) {
                scanner.ownTarget = tableAt;
                scanner.once = insert.isLiteral() ? insert.body() : scanner.once;
                keyed = insert.isOneRow() || (insert.isLiteral() && !skipsRows);
            }
        } else if (KeyedWrite.joins(words, next)) {
            plan.doubt(KeyedWrite.JOINS);
        } else if (table != null) {
            keyed = KeyedWrite.namesOneRow(words, next, table);
            effects.keepsKeys = verb.equals("update") && KeyedWrite.keepsKeys(words, next, table);
            scanner.ownTarget = tableAt;
            effects.scans = !keyed;
        }
        scanner.scan(verbAt, words.size());
        if (insert != null && table != null) {
            insert.spellOutDefaults(effects, plan.template);
            if (words.hasAny(insert.body().to(), words.size(), Set.of("default"))) {
                effects.defaults.useAllBut(table, Set.of());
            }
            List<Integer> idParameters = insert.asksForId() ? insert.idParameters() : List.of();
            if (idParameters == null) {
                plan.doubt(WritePlan.UNUSED_ID);
            } else {
                plan.idParameters.addAll(idParameters);
            }
        }
        orderPeeks(insert);
        effects.followCode();
        boolean mayReuseId = !plan.counted.isEmpty() && (plan.returnsRows || insert == null || !insert.isOneRow());
        if (skipsRows && (effects.scans || mayReuseId)) {
            plan.doubt("which of two conflicting rows wins may differ between servers");
        }
        // A row that is evaluated again after a wait for its lock would draw again.
        boolean drawsTwice = plan.usesChance && (insert == null || skipsRows);
        if (keyed && !drawsTwice && plan.read.isEmpty() && effects.writers.isEmpty() && plan.sequences.isEmpty()) {
            plan.lock = Lock.ROWS;
        }
    }

    /** The lead is asked for currval() and lastval() before the statement runs, and so before its own draws. */
    private void orderPeeks(@Nullable Insert insert) {
        WritePlan plan = effects.plan;
        List<Question> draws =
                plan.questions.stream().filter(each -> each.sequence() != null).toList();
        if (draws.stream().noneMatch(draw -> effects.peeked.contains(draw.sequence()))
                && Collections.disjoint(effects.peeked, plan.sequences)) {
            return;
        }
        if (insert == null
                || !insert.drawsFirst()
                || draws.size() != 1
                || draws.get(0).times() > 1
                || !plan.sequences.isEmpty()) {
            throw Planner.refusal(
                    "it asks for currval() or lastval() while it draws ids itself",
                    "Select the value first, or use RETURNING.");
        }
        int drawAt = plan.questions.indexOf(draws.get(0));
        Collections.swap(plan.questions, 0, drawAt);
        plan.template.renumber(number -> number == 0 ? drawAt : number == drawAt ? 0 : number);
    }
}
