package sqlrelay.daemons.route.router;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import sqlrelay.config.Dbase;
import sqlrelay.config.RouterRules.Module;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.daemons.route.Destination;
import sqlrelay.daemons.route.Member;
import sqlrelay.daemons.route.Policy;
import sqlrelay.daemons.route.Route;
import sqlrelay.daemons.route.RouteErrors;
import sqlrelay.daemons.route.Statement;
import sqlrelay.daemons.route.router.Reading.Access;
import sqlrelay.daemons.route.router.Reading.Tie;
import sqlrelay.daemons.session.TransactionStatus;

/** Sends each statement to the member of the first rule that takes it. A transaction may write on one member only. */
final class RulePolicy implements Policy {

    private static final String HAS_WRITTEN = "SELECT pg_catalog.txid_current_if_assigned() IS NOT NULL";

    /** A statement's place, for as long as the client's rules stay the same. */
    private record Choice(
            List<Rule> rules, Reading reading, @Nullable Rule rule) {}

    private final Route route;
    private final Supplier<List<Rule>> configured;
    private final Ties ties = new Ties();
    private final List<Member> possibleWriters = new ArrayList<>();
    private List<Rule> source = List.of();
    private String label = "";

    /** The regex rules, up to and with the first rule that takes all of this client's statements. */
    private List<Rule> rules = List.of();

    private @Nullable Member writer;

    RulePolicy(Route route, Supplier<List<Rule>> configured) {
        this.route = route;
        this.configured = configured;
        home();
    }

    /** A client whose info may yet change starts where it could end up. */
    @Override
    public Member home() {
        List<Rule> own = rules();
        Destination destination = !own.isEmpty() && own.get(own.size() - 1).module != Module.REGEX
                ? own.get(own.size() - 1).destination
                : source.stream()
                        .filter(rule -> rule.module == Module.REGEX || rule.module == Module.CLIENTINFOLIST)
                        .map(rule -> rule.destination)
                        .filter(each -> each != null)
                        .findFirst()
                        .orElse(null);
        if (destination == null) {
            throw new RelayError(
                    ErrorKind.ACCESS_DENIED,
                    "no router takes user \"%s\" from this address"
                            .formatted(route.client().identity().user()),
                    "",
                    "Add the user or the address to a <router> in sqlrelay.conf.");
        }
        return route.member(destination);
    }

    @Override
    public void route(Statement statement) {
        Member only = onlyMember();
        if (only != null) {
            statement.forward(only);
            return;
        }
        Choice choice = choose(statement);
        Reading reading = choice.reading;
        Member member = memberFor(choice, true);

        if (route.transactionStatus() != TransactionStatus.IDLE) {
            noteAccess(member, reading.access(route.reading().rules()));
        }
        ties.onSent(reading, member);
        statement.forward(member);
    }

    @Override
    public void onStatementEnd(boolean failed) {
        Member only = onlyMember();
        if (route.mayHaveDrawn()) {
            ties.onMayHaveDrawn();
        } else if (route.hasDrawnNothing() && !failed && only == null) {
            ties.onDrewNothing();
        }
        Member drawer = only != null ? only : ties.memberFor(Tie.LAST_ID, "");
        route.client().setLastIdOnMysql(drawer != null && isMysql(drawer));
        if (ties.takeDrawn() && drawer != null && !isMysql(drawer)) {
            route.overtakeInsertId();
        }
    }

    @Override
    public void screen(Statement statement) {
        if (rules().stream().anyMatch(rule -> rule.destination == null)) {
            requireAllowed(choose(statement));
        }
    }

    @Override
    public void describe(Statement statement) {
        statement.forward(memberFor(choose(statement), false));
    }

    @Override
    public Optional<Member> memberForLastId() {
        ties.requireCertain(Tie.LAST_ID);
        return Optional.ofNullable(ties.memberFor(Tie.LAST_ID, ""));
    }

    @Override
    public long drawsElsewhere(Member member) {
        return ties.takeoversBy(member);
    }

    @Override
    public Member memberForFunctionCall() {
        Member home = home();
        if (route.transactionStatus() != TransactionStatus.IDLE) {
            noteAccess(home, Access.MAY_WRITE);
        }
        return home;
    }

    /** The members that only read go first, so that no failure can follow the one commit that counts. */
    @Override
    public CompletableFuture<Void> commit(List<Member> joined) {
        List<Member> candidates = List.copyOf(possibleWriters);
        endTransaction();
        return writersAmong(candidates).thenCompose(writers -> {
            if (writers.size() > 1) {
                throw secondWriter(writers.get(0), writers.get(1));
            }
            List<Member> inOrder = new ArrayList<>(joined);
            inOrder.removeAll(writers);
            inOrder.addAll(writers);
            return Policy.super.commit(inOrder);
        });
    }

    @Override
    public CompletableFuture<Void> rollback(List<Member> joined) {
        endTransaction();
        return Policy.super.rollback(joined);
    }

    /** Outside a transaction, the statements of a client that has one member need not be read. */
    private @Nullable Member onlyMember() {
        List<Rule> own = rules();
        boolean isFixed = own.size() == 1 && own.get(0).module != Module.REGEX;
        return isFixed && route.transactionStatus() == TransactionStatus.IDLE ? home() : null;
    }

    private List<Rule> rules() {
        List<Rule> current = configured.get();
        if (current != source || !label.equals(route.client().label())) {
            source = current;
            label = route.client().label();
            rules = new ArrayList<>();
            for (Rule rule : current) {
                boolean takesAll = rule.takes(route.client());
                if (takesAll || rule.module == Module.REGEX) {
                    rules.add(rule);
                }
                if (takesAll) {
                    break;
                }
            }
        }
        return rules;
    }

    private Choice choose(Statement statement) {
        List<Rule> own = rules();
        if (statement.memo() instanceof Choice known && known.rules == own) {
            return known;
        }
        String sql = Utf8View.isAscii(statement.sql()) ? statement.sql() : Utf8View.toText(statement.sql());
        Reading reading = Reading.of(sql, route.reading().rules());
        Rule taker = null;
        for (Rule rule : own) {
            if (rule.module != Module.REGEX
                    || rule.finds(reading.tidy())
                    || (!sql.equals(reading.tidy()) && rule.finds(sql))) {
                taker = rule;
                break;
            }
        }
        Choice choice = new Choice(own, reading, taker);
        statement.setMemo(choice);
        return choice;
    }

    private static void requireAllowed(Choice choice) {
        if (choice.rule != null && choice.rule.destination == null) {
            throw new RelayError(ErrorKind.FORBIDDEN, "the router's rules forbid this statement");
        }
    }

    /** What a statement asks about may be elsewhere by the time that it runs, so a description is never refused for it. */
    private Member memberFor(Choice choice, boolean runs) {
        requireAllowed(choice);
        Reading reading = choice.reading;
        Member tied = runs && reading.tie() == Tie.COUNTS
                ? route.memberFor(reading.recalls())
                : ties.memberFor(reading.tie(), reading.name());
        if (runs) {
            ties.requireCertain(reading.tie());
        }
        if (tied != null && (!reading.isWrite() || reading.tie() == Tie.USES_NAME)) {
            return tied;
        }
        if (choice.rule == null || choice.rule.destination == null) {
            throw RouteErrors.unsupported(
                    "no router takes this statement", "End the <routers> with one that takes all the rest.");
        }
        Member ruled = route.member(choice.rule.destination);
        // The route takes MySQL's last id along to each member.
        boolean hasOwn = reading.tie() == Tie.SEQUENCE
                || (reading.tie() == Tie.LAST_ID && tied != null && isMysql(tied) && isMysql(ruled));
        if (runs && tied != null && tied != ruled && !hasOwn) {
            throw RouteErrors.unsupported(
                    "this statement is for \"%s\", but asks about one that ran on \"%s\""
                            .formatted(
                                    ruled.destination().id(), tied.destination().id()),
                    "Fetch the value with a SELECT first, and pass it in.");
        }
        return ruled;
    }

    /** PostgreSQL can be asked at the commit whether a function wrote; elsewhere one that may have counts. */
    private void noteAccess(Member member, Access access) {
        if (access == Access.READS) {
            return;
        }
        if (access == Access.WRITES || member.destination().config().dialect() != Dbase.POSTGRESQL) {
            if (writer != null && writer != member) {
                throw secondWriter(writer, member);
            }
            writer = member;
        }
        if (!possibleWriters.contains(member)) {
            possibleWriters.add(member);
        }
    }

    private static CompletableFuture<List<Member>> writersAmong(List<Member> candidates) {
        CompletableFuture<List<Member>> writers = completedFuture(new ArrayList<>(candidates));
        for (Member member : candidates) {
            if (candidates.size() > 1 && member.destination().config().dialect() == Dbase.POSTGRESQL) {
                writers = writers.thenCombine(member.query(HAS_WRITTEN), (left, outcome) -> {
                    if ("f".equals(outcome.orThrow().rows().get(0).text(0))) {
                        left.remove(member);
                    }
                    return left;
                });
            }
        }
        return writers;
    }

    private static boolean isMysql(Member member) {
        return member.destination().config().dialect() == Dbase.MYSQL;
    }

    private void endTransaction() {
        writer = null;
        possibleWriters.clear();
    }

    private static RelayError secondWriter(Member first, Member second) {
        return RouteErrors.unsupported(
                "a transaction can't write on both \"%s\" and \"%s\", since it could commit on one and not the other"
                        .formatted(
                                first.destination().id(), second.destination().id()),
                "Use a transaction for each.");
    }
}
