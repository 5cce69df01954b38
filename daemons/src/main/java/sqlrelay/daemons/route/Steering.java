package sqlrelay.daemons.route;

import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import sqlrelay.core.RelayError;
import sqlrelay.core.sql.Lexer;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.daemons.mywire.Words;
import sqlrelay.daemons.route.Control.Kind;
import sqlrelay.daemons.route.Transaction.Scope;
import sqlrelay.daemons.session.Completion;
import sqlrelay.daemons.session.Recall;

/** Gives a statement to the policy, or carries it out itself if it concerns the transaction or the session. */
record Steering(Conversation conversation, Transaction transaction) {
    /** It may throw the statement's error. */
    void steer(Turn turn, boolean moreMayFollow) {
        Control control = turn.text.control();
        requireUsable(control);
        Leg suspendedOn = turn.continuesOn();
        if (suspendedOn != null) {
            turn.forward(suspendedOn);
            return;
        }
        if (turn.isDescription()) {
            describe(turn);
            return;
        }
        if (control.kind() != Kind.DATA) {
            conversation.policy().screen(turn);
        }
        if (transaction.scope() == Scope.IMPLICIT
                && turn.isPipelined()
                && control.needsBlock()
                && !turn.isPipelineABlock()) {
            throw onlyInTransactions(control.name());
        }
        if (moreMayFollow
                && !transaction.isOpen()
                && !control.endsFailure()
                && !(turn.isPipelined() && control.standsAlone())) {
            transaction.open(Scope.IMPLICIT, "");
        }
        switch (control.kind()) {
            case DATA -> route(turn);
            case COMMITTING -> afterCommit(turn, () -> give(turn));
            case PREPARE_TRANSACTION -> prepareTransaction(turn);
            case FUNCTION_CALL -> turn.forward(conversation.policy().memberForFunctionCall());
            case EMPTY -> complete(turn, "");
            case BEGIN -> begin(turn, control);
            case COMMIT, ROLLBACK -> end(turn, control.kind() == Kind.COMMIT, control.extended());
            case SAVEPOINT -> savepoint(turn, "SAVEPOINT", "SAVEPOINT");
            case RELEASE -> savepoint(turn, "RELEASE", "RELEASE SAVEPOINT");
            case ROLLBACK_TO -> savepoint(turn, "ROLLBACK", "ROLLBACK TO SAVEPOINT");
            case MODE -> mode(turn);
            case SESSION -> nearHome(turn, home -> conversation.legs.overrides.placeOf(turn.sql(), home));
            case AUTOCOMMIT_ON -> {
                if (conversation.isManual()) {
                    afterCommit(turn, () -> toHome(turn));
                } else {
                    toHome(turn);
                }
            }
            case DISCARD -> discard(turn, control);
            case DEALLOCATE -> deallocate(turn, control);
            case DIAGNOSTICS -> turn.forward(holderOfDiagnostics(turn));
            case REFUSED -> throw cannotFollow();
        }
    }

    private Member holderOfDiagnostics(Turn turn) {
        boolean asksRowCount = new Words(turn.sql(), conversation.reading().rules()).find("row_count");
        Member holder = conversation.memberFor(Set.of(asksRowCount ? Recall.ROW_COUNT : Recall.CONDITIONS));
        return holder == null ? conversation.lastUsed() : holder;
    }

    private void requireUsable(Control control) {
        RelayError doom = transaction.doom();
        if (doom != null && control.kind() != Kind.COMMIT && control.kind() != Kind.ROLLBACK) {
            throw transaction.hasFailed() && control.kind() != Kind.ROLLBACK_TO
                    ? RouteErrors.aborted()
                    : RouteErrors.of("25P02", "the transaction can only be rolled back: " + doom.getMessage());
        }
        if (transaction.hasFailed() && !control.endsFailure()) {
            throw RouteErrors.aborted();
        }
    }

    private void describe(Turn turn) {
        Control control = turn.text.control();
        if (control.kind() == Kind.DATA || control.kind() == Kind.COMMITTING) {
            conversation.policy().describe(turn);
        } else if (control.isLocal() && conversation.isStrict()) {
            turn.finish(Outcome.NONE);
        } else {
            toHome(turn);
        }
    }

    private void route(Turn turn) {
        if (conversation.isManual() && !transaction.isOpen() && (turn.sql().contains("(") || mayUseTables(turn))) {
            transaction.open(Scope.EXPLICIT, "");
        } else if (transaction.hasNextModes() && mayUseTables(turn)) {
            turn.makeAtomic();
        }
        give(turn);
    }

    /** On MySQL one that doesn't, such as a driver's question about a variable, starts no transaction. */
    private boolean mayUseTables(Turn turn) {
        Lexer lexer = new Lexer(turn.sql(), conversation.reading().rules());
        while (lexer.next() != TokenKind.END) {
            if (lexer.isAnyWord(
                    "from", "insert", "replace", "update", "call", "load", "execute", "next", "table", "handler")) {
                return true;
            }
        }
        return false;
    }

    private void give(Turn turn) {
        turn.isRouted = true;
        conversation.policy().route(turn);
    }

    private void toHome(Turn turn) {
        nearHome(turn, home -> home);
    }

    private void nearHome(Turn turn, UnaryOperator<Member> place) {
        Policy policy = conversation.policy();
        Runnable forward = () -> turn.forward(place.apply(policy.home()));
        CompletableFuture<Void> ready = policy.beforeHome(turn);
        if (ready.isDone() && !ready.isCompletedExceptionally()) {
            forward.run();
        } else {
            turn.isRouted = true;
            turn.after(() -> ready, forward);
        }
    }

    private void begin(Turn turn, Control control) {
        boolean isAgain = transaction.scope() == Scope.EXPLICIT;
        if (isAgain && !conversation.isStrict()) {
            afterCommit(turn, () -> begin(turn, control));
            return;
        }
        if (isAgain) {
            turn.notice("WARNING", RouteErrors.of("25001", "there is already a transaction in progress"));
        }
        Runnable begun = () -> {
            transaction.makeExplicit();
            complete(turn, control.name());
        };
        if (!control.extended()) {
            begun.run();
        } else if (transaction.isOpen() && (isAgain || !transaction.isUntouched())) {
            Text modes = new Text("SET TRANSACTION " + control.spelling(), conversation.reading());
            turn.after(() -> transaction.apply(modes), begun);
        } else {
            transaction.open(Scope.EXPLICIT, turn.sql());
            begun.run();
        }
    }

    private void end(Turn turn, boolean commit, boolean chain) {
        boolean commits = commit && !transaction.hasFailed();
        String tag = commits ? "COMMIT" : "ROLLBACK";
        if (transaction.scope() != Scope.EXPLICIT && conversation.isStrict()) {
            if (chain) {
                throw onlyInTransactions(tag + " AND CHAIN");
            }
            turn.notice("WARNING", RouteErrors.of("25P01", "there is no transaction in progress"));
        }
        if (transaction.isOpen()) {
            turn.after(() -> transaction.end(commits, chain), () -> complete(turn, tag));
        } else {
            transaction.open(chain ? Scope.EXPLICIT : Scope.NONE, "");
            complete(turn, tag);
        }
    }

    private void prepareTransaction(Turn turn) {
        if (transaction.hasFailed() || transaction.scope() != Scope.EXPLICIT) {
            end(turn, false, false);
        } else if (conversation.policy().preparesTransactions()) {
            give(turn);
        } else {
            throw cannotFollow();
        }
    }

    private void savepoint(Turn turn, String tag, String statement) {
        if (conversation.isManual() && !transaction.isOpen()) {
            transaction.open(Scope.EXPLICIT, "");
        }
        if (transaction.scope() == Scope.EXPLICIT) {
            turn.after(() -> transaction.apply(turn.text), () -> complete(turn, tag));
        } else if (conversation.isStrict()) {
            throw onlyInTransactions(statement);
        } else if (conversation.isMysql()) {
            toHome(turn);
        } else {
            throw cannotFollow();
        }
    }

    private void mode(Turn turn) {
        if (conversation.isMysql() && !transaction.isOpen()) {
            transaction.addNextMode(turn.sql());
            complete(turn, "SET");
        } else if (conversation.isMysql() || !transaction.isOpen()) {
            toHome(turn);
        } else {
            boolean isConstraints = turn.text.control().setsConstraints();
            turn.after(
                    () -> transaction.apply(turn.text),
                    () -> complete(turn, isConstraints ? "SET CONSTRAINTS" : "SET"));
        }
    }

    private void discard(Turn turn, Control control) {
        boolean isAll = control.name().equals("all");
        if (isAll && transaction.isOpen()) {
            boolean isPipeline = transaction.scope() == Scope.IMPLICIT && turn.isPipelined();
            throw RouteErrors.of(
                    "25001",
                    "DISCARD ALL cannot "
                            + (isPipeline ? "be executed within a pipeline" : "run inside a transaction block"));
        }
        everywhere(turn, isAll);
    }

    private void deallocate(Turn turn, Control control) {
        if (control.name().isEmpty()) {
            everywhere(turn, true);
        } else if (turn.deallocate(control.name())) {
            complete(turn, "DEALLOCATE");
        } else {
            route(turn);
        }
    }

    /** The home member goes last, and answers the client. */
    private void everywhere(Turn turn, boolean forgetsStatements) {
        Member home = conversation.policy().home();
        List<Leg> others =
                conversation.connectedLegs().stream().filter(leg -> leg != home).toList();
        turn.after(
                () -> CompletableFuture.allOf(others.stream()
                        .map(leg -> (transaction.isOpen() ? leg.query(turn.sql()) : leg.send(turn.sql()))
                                .thenAccept(outcome -> {
                                    if (forgetsStatements) {
                                        leg.settings.values.clear();
                                        leg.settings.version = 0;
                                    }
                                    outcome.orThrow();
                                }))
                        .toArray(CompletableFuture[]::new)),
                () -> {
                    if (forgetsStatements) {
                        turn.deallocate("");
                    }
                    turn.forward(home);
                });
    }

    private void afterCommit(Turn turn, Runnable next) {
        if (transaction.isOpen()) {
            turn.after(() -> transaction.end(true, false), next);
        } else {
            next.run();
        }
    }

    private static void complete(Turn turn, String tag) {
        turn.finish(new Completion(tag, -1));
    }

    private static RelayError onlyInTransactions(String statement) {
        return RouteErrors.of("25P01", statement + " can only be used in transaction blocks");
    }

    private static RelayError cannotFollow() {
        return RouteErrors.unsupported(
                "a transaction over several databases can't be started or ended in this way",
                "Use plain BEGIN, COMMIT and ROLLBACK.");
    }
}
