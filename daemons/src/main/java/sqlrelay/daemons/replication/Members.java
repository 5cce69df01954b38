package sqlrelay.daemons.replication;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.classify.Queries;
import sqlrelay.daemons.commit.SessionQueries;
import sqlrelay.daemons.commit.Steps;
import sqlrelay.daemons.route.Member;
import sqlrelay.daemons.route.Outcome;
import sqlrelay.daemons.session.Completion;

/** Ways of using a client's connection to a copy. */
final class Members {
    private Members() {}

    static Copy copyOf(Member member) {
        return (Copy) member.destination();
    }

    static Queries queries(Member member) {
        return sql -> member.query(sql)
                .thenApply(outcome -> outcome.orThrow().rows().stream()
                        .map(SessionQueries::rawTexts)
                        .toList());
    }

    static List<String> firstRow(Outcome outcome) {
        return Arrays.asList(SessionQueries.rawTexts(outcome.orThrow().rows().get(0)));
    }

    /** Sends them without waiting. The outcome is that of the first to fail, or else of the last. */
    static CompletableFuture<Outcome> send(Member member, List<String> statements, boolean asOneText) {
        CompletableFuture<Outcome> all =
                completedFuture(new Outcome(new Completion("", -1), null, List.of(), member.transactionStatus(), null));
        for (String sql : asOneText && statements.size() > 1 ? List.of(String.join("; ", statements)) : statements) {
            all = Steps.firstFailure(all, member.query(sql));
        }
        return all;
    }

    /** Spells each value as PostgreSQL's next placeholder, and adds it to the list. */
    static UnaryOperator<String> binding(List<String> values) {
        return value -> {
            values.add(value);
            return "$" + values.size();
        };
    }

    /** Whether the connection, rather than the statement, has failed. */
    static boolean isLoss(RelayError error) {
        return error.kind() == ErrorKind.CONNECTION_LOST
                || error.kind() == ErrorKind.DATABASE_DOWN
                || error.sqlState().startsWith("08")
                || error.sqlState().startsWith("57P");
    }

    static RelayError leadChanged() {
        return tryAgain("another copy has become the lead");
    }

    /** The error that drivers and frameworks answer by running the transaction again. */
    static RelayError tryAgain(String reason) {
        return new RelayError(
                        ErrorKind.DATABASE,
                        "could not keep the copies alike: " + reason,
                        "",
                        "Run the transaction again.")
                .withCodes("40001", 1213);
    }
}
