package sqlrelay.daemons.backend.postgres.differential;

import sqlrelay.daemons.differential.History;
import sqlrelay.daemons.differential.History.Step;

/** Keeps a comparison clear of the differences that the manual lists for routers. */
final class RouterLimits {
    private RouterLimits() {}

    static History within(History history) {
        return new History(history.steps().stream()
                .map(step -> Step.of(step.client(), within(String.join(" | ", step.messages()))))
                .toList());
    }

    static String comparable(String reply) {
        if (reply.matches("E \\{C=(25P02|34000|42P03|42P05),.*")) {
            return "E a failed transaction, or a wrong name";
        }
        return reply.matches("N .*SET \\w+ can only be used in transaction blocks.*")
                ? ""
                : reply.replaceAll(", [FLR]=[\\w.]+", "");
    }

    private static String within(String messages) {
        return messages.replaceAll("selec\\b", "select nothing")
                .replace("commit; raise", "raise")
                .replaceAll("(?<!P - .{0,300})D [PS] -", "D P c")
                .replace("client_min_messages", "application_name")
                .replaceAll("\\b(P|B\\*? -|[CD] S) (a|b1)\\b", "$1 bound_$2")
                .replaceAll("P (\\w+)(:23)? select nothing", "C S $1 | $0")
                .replace("from pg_prepared_statements", "from pg_prepared_statements where from_sql")
                // Values for whatever statement was parsed last.
                .replaceAll("(^|(?:S|H|wait|E - 0) \\| |\\bQ [^|]*\\| )(B\\*? -) - ", "$1$2 s ");
    }
}
