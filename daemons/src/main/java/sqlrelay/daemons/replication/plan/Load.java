package sqlrelay.daemons.replication.plan;

import java.util.Set;
import java.util.stream.IntStream;

/** Plans COPY and LOAD DATA. */
record Load(Words words, int verbAt, Effects effects) {
    void plan(Scanner scanner) {
        String verb = words.word(verbAt);
        WritePlan plan = effects.plan;
        int from = words.find(verbAt, Set.of("from"));
        if (verb.equals("copy") && from == words.size()) {
            scanner.scan(verbAt + 1, words.size());
            if (!plan.written.isEmpty()) {
                effects.refusal = "COPY ... TO would send the rows of a write";
            }
            return;
        }
        if (words.is(from + 1, "program")) {
            effects.refusal = "COPY ... FROM PROGRAM would run the program on each server";
        }
        plan.takesData = verb.equals("copy") ? words.is(from + 1, "stdin") : words.has("local");
        if (!plan.takesData) {
            plan.doubt("each server reads a file of its own");
        }
        int tableAt = verb.equals("copy") ? verbAt + 1 : words.find(verbAt, Set.of("table")) + 1;
        int next = words.afterPath(tableAt);
        if (verb.equals("copy") && !words.is(next, "(")) {
            scanner.ownTarget = tableAt; // All columns come with the data.
        }
        scanner.onTarget(tableAt, words.has("replace") ? "id" : "i");
        plan.target = Relation.only(plan.written.stream().toList());
        plan.mayGiveIds = plan.target != null && mayLoadIds(plan.target, next);
        scanner.scan(verb.equals("copy") ? from + 2 : next, words.size());
    }

    /** Whether LOAD DATA has no list of columns, or names the AUTO_INCREMENT one. */
    private boolean mayLoadIds(Relation table, int afterTable) {
        int from = words.is(afterTable, "partition") ? words.closer(afterTable + 1) + 1 : afterTable;
        int list = words.find(words.is(from, "character") ? from + 2 : from, Set.of("(", "set"));
        Relation.Column id = table.autoIncrement();
        return !words.is(list, "(")
                || words.is(list + 1, ")")
                || (id != null
                        && IntStream.range(list, words.size())
                                .anyMatch(at -> words.name(at).equals(id.name())));
    }
}
