package sqlrelay.daemons.replication.plan;

import java.util.Collections;
import java.util.Set;
import sqlrelay.daemons.replication.plan.WritePlan.Kind;
import sqlrelay.daemons.replication.plan.WritePlan.Lock;

/** Decides from all that a statement sets off whether it stays on the lead, is repeated, is compared or is refused. */
record Verdict(String verb, Effects effects, Set<String> temporaries) {
    /** @param leadOnly whether the statement can run on the lead alone, and so must store nothing */
    void reach(boolean leadOnly) {
        WritePlan plan = effects.plan;
        if (plan.written.stream().anyMatch(table -> temporaries.contains(table.name()))
                || effects.unknownTargets.stream()
                        .anyMatch(name -> temporaries.contains(name)
                                && !effects.catalog.named(name).isEmpty())) {
            throw Planner.refusal(
                    "a temporary table of this session has had the name of a lasting one",
                    "Give it a name of its own, in a new session.");
        }
        plan.writesUnknown = !temporaries.containsAll(effects.unknownTargets);
        boolean writes = !plan.written.isEmpty() || plan.changesSchema || plan.writesUnknown;
        if (!effects.refusal.isEmpty()) {
            throw Planner.refusal(effects.refusal, "See \"What is refused\" in the manual's page on replication.");
        }
        if (!writes
                && effects.unknownTargets.isEmpty()
                && (Vocabulary.WRITE_VERBS.contains(verb) || verb.equals("merge") || verb.equals("load"))) {
            throw Planner.refusal("the relay can't tell which table it writes", "Name the table right after the verb.");
        }
        if (plan.computesSetting && verb.equals("prepare")) {
            throw Planner.refusal("it may change a setting on one server only", "Send the query itself.");
        }
        if (!writes && !effects.drawsAny()) {
            plan.kind = Kind.LEAD_ONLY;
            plan.lock = Lock.ROWS;
            plan.read.clear();
            plan.questions.clear();
            return;
        }
        if (leadOnly) {
            throw Planner.refusal(
                    "it holds a write, which would run on one server only",
                    "Send the write as a statement of its own.");
        }
        if (effects.asksAboutLast) {
            throw Planner.refusal(
                    "its ROW_COUNT() or FOUND_ROWS() would count the relay's own statement",
                    "Put the value in a variable first.");
        }
        if (!effects.otherDatabase.isEmpty()) {
            throw Planner.refusal(
                    "it uses database " + effects.otherDatabase + ", which is not replicated",
                    "Keep to the connect string's database.");
        }
        if (!Collections.disjoint(temporaries, effects.unknownTables)
                || !Collections.disjoint(temporaries, effects.unknownTargets)) {
            throw Planner.refusal("it uses a temporary table, which only one server has", "Use a lasting table.");
        }
        // One that was renamed is unknown. But so is DUAL, for which MariaDB's DDL must not be refused.
        boolean canCompare = effects.vocabulary.isPostgres() || plan.kind != Kind.SCHEMA;
        if (!temporaries.isEmpty()
                && ((canCompare && !effects.unknownTables.isEmpty())
                        || plan.read.stream().anyMatch(table -> temporaries.contains(table.name())))) {
            plan.doubt("it may read a temporary table, which only one server has");
        }
        concludeSequences(writes);
        noteDoubts();
        if (plan.kind == Kind.SCHEMA
                && !effects.vocabulary.isPostgres()
                && (!plan.doubt.isEmpty() || !plan.written.isEmpty())) {
            throw Planner.refusal(
                    plan.doubt.isEmpty() ? "it also writes another table" : plan.doubt,
                    "Make the table or column first, then fill it.");
        }
        if (plan.changesSchema) {
            plan.lock = Lock.DATABASE;
            plan.shadowsBuiltIns = false;
        } else if (plan.kind == Kind.WRITE && !plan.doubt.isEmpty()) {
            plan.lock = Lock.TABLES;
        }
    }

    private void concludeSequences(boolean writes) {
        WritePlan plan = effects.plan;
        boolean areOrdinary = plan.sequences.stream().allMatch(each -> each.kind() == Relation.Kind.SEQUENCE);
        if (!writes && (!effects.vocabulary.isPostgres() || (areOrdinary && !effects.setsSequences))) {
            plan.kind = Kind.DRAW;
            plan.lock = Lock.ROWS;
            plan.doubt = "";
            plan.questions.clear();
        } else if (!effects.vocabulary.isPostgres() && !plan.sequences.isEmpty()) {
            throw Planner.refusal(
                    "it draws from a sequence outside the rows of an INSERT ... VALUES", "Draw the values first.");
        } else if (!areOrdinary) {
            plan.doubt("it draws from a sequence with CACHE or CYCLE");
        }
    }

    /** Those that no single word gives, but only several together. */
    private void noteDoubts() {
        WritePlan plan = effects.plan;
        boolean dependsOnOrder = plan.usesChance || !plan.sequences.isEmpty() || !plan.counted.isEmpty();
        // Code that goes through rows can set other code off for each.
        boolean followsOrder =
                ((effects.scans || effects.cascadesToCode) && (dependsOnOrder || !effects.writers.isEmpty()))
                        || (effects.codeScans && (dependsOnOrder || effects.writers.size() > 1));
        if (followsOrder && plan.kind == Kind.WRITE) {
            plan.doubt("its ids, random values or triggers follow the order of rows, which needs an ORDER BY");
        }
        if (effects.timeCasts.readText(effects)) {
            plan.doubt("it casts stored text to a time, and PostgreSQL may read that as the present");
        }
        if (plan.shadowsBuiltIns && effects.movesPath) {
            plan.doubt("its code sets the search path, and so may miss the stand-ins for time and chance");
        }
        if (plan.counted.stream().anyMatch(table -> table != plan.target)) {
            plan.doubt("its code uses AUTO_INCREMENT");
        }
    }
}
