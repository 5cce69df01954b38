package sqlrelay.daemons.replication.engine;

import java.util.ArrayList;
import java.util.List;
import sqlrelay.daemons.replication.plan.Relation;
import sqlrelay.daemons.replication.plan.WritePlan;

/** Keeps a follower's sequences up with the lead's, so that it draws the same values, and can succeed it. */
final class Sequences {
    /** Spells what {@link Engine#align} does. */
    interface Aligner {
        String align(Relation sequence, String position, boolean exactly);
    }

    private Sequences() {}

    static List<String> follow(Aligner aligner, WritePlan plan, Engine.Choices choices) {
        List<String> steps = new ArrayList<>();
        for (int index = 0; index < choices.answers().size(); index++) {
            Relation sequence = plan.questions().get(index).sequence();
            List<String> drawn = choices.answers().get(index);
            if (sequence != null) {
                steps.add(aligner.align(sequence, drawn.get(drawn.size() - 1), false));
            }
        }
        List<Relation> sequences = List.copyOf(plan.sequences());
        for (int index = 0; index < choices.positions().size(); index++) {
            steps.add(aligner.align(
                    sequences.get(index), choices.positions().get(index), plan.kind() != WritePlan.Kind.DRAW));
        }
        return steps;
    }
}
