package sqlrelay.daemons.backend.postgres.differential;

import java.io.IOException;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import sqlrelay.daemons.differential.Differential;
import sqlrelay.daemons.route.Routers;
import sqlrelay.testkit.PostgresServer;

/** Every message that a client gets through a relay with four connections is the one that it would get directly. */
class PgDifferentialTest {
    private static Venue direct;
    private static Venue oneLoop;
    private static Venue threeLoops;
    private static Venue routed;

    @BeforeAll
    static void start() throws IOException {
        PostgresServer.shared().database("postgres").execute("create role " + PgHistories.ROLE);
        direct = new Venue.Direct();
        oneLoop = new Venue.Relayed(1);
        threeLoops = new Venue.Relayed(3);
        routed = new Venue.Relayed(database -> Routers.overOne(database, "select current_setting"));
    }

    @AfterAll
    static void stop() throws IOException {
        direct.close();
        oneLoop.close();
        threeLoops.close();
        routed.close();
    }

    private static Differential through(Venue relayed) {
        return new Differential(() -> new PgPlayer(direct), () -> new PgPlayer(relayed));
    }

    private static Differential throughRouter() {
        return new Differential(
                () -> new PgPlayer(direct).editing(RouterLimits::comparable),
                () -> new PgPlayer(routed).editing(RouterLimits::comparable));
    }

    @Test
    @Timeout(value = 1, unit = TimeUnit.DAYS) // Each step has a limit of its own, and a run may be made long.
    void randomHistoriesOnOneLoop() {
        through(oneLoop).explore(PgHistories::generate, 0, 10);
    }

    @Test
    @Timeout(value = 1, unit = TimeUnit.DAYS)
    void randomHistoriesOnSeveralLoops() {
        through(threeLoops).explore(PgHistories::generate, 1_000_000, 10);
    }

    @Test
    @Timeout(value = 1, unit = TimeUnit.DAYS)
    void randomHistoriesThroughARouter() {
        throughRouter().explore(random -> RouterLimits.within(PgHistories.generate(random)), 2_000_000, 6);
    }

    @Test
    void aRouterTakesALateBeginsOptionsAndChecksItsOwnBinds() {
        throughRouter().check("""
                0 Q set work_mem = '5MB'; begin isolation level serializable; show transaction_isolation
                0 Q begin read only | Q select current_setting('transaction_read_only') | Q commit; lock keyed
                0 P - begin | S | B - - 1 | E - 0 | S | P - copy plain from stdin | S | B - - 1 | E - 0 | S""");
    }

    @Test
    void aRouterChecksABindAndEndsItsPortalAsTheServerDoes() {
        throughRouter().check("""
                0 P s:23 select $1 | B* - s x | S
                0 Q begin; savepoint p | B c s 1 | S | Q release p; savepoint p | B d s 2 | B e s x | S
                0 Q rollback to p | E c 0 | E d 0 | S | Q rollback to p | E e 0 | S
                0 Q rollback to p | B f s 3 | S | Q commit and chain | E f 0 | S
                0 Q rollback | B g s 4 | D P g | H | wait | E g 0 | S | E g 0 | S""");
    }

    @Test
    void aRoutersOwnErrorUndoesSettingsAndModes() {
        throughRouter().check("""
                0 Q begin isolation level repeatable read; set timezone = 'Asia/Tokyo'
                0 D S unknown | S
                0 Q commit and chain | Q set transaction read only; set constraints all deferred; commit and chain
                0 Q release p | Q commit and chain | Q show transaction_isolation; show transaction_read_only""");
    }

    @Test
    void aRouterCopiesAChangeFromTheLoginsSettingToTheServersDefault() {
        throughRouter().check("""
                0 connect work_mem 7MB
                0 Q set work_mem = '4MB' | wait | settle | stir
                0 Q select current_setting('work_mem') | Q reset work_mem | Q select current_setting('work_mem')""");
    }

    @Test
    void aPipelineThroughARouterIsNoTransactionBlock() {
        throughRouter().check("""
                0 P - declare c cursor for select 1 | B - - | E - 0
                0 S | P - select 1 | B - - | E - 0 | P - lock keyed | B - - | E - 0 | S
                0 P - vacuum keyed | B - - | E - 0 | P - declare c cursor with hold for select 1 | B - - | E - 0 | S""");
    }

    @Test
    void aTemporaryTableShadowsTheTableOfAKeptPlan() {
        through(oneLoop).check("""
                0 Q create temp table mine (n int) | wait | settle
                0 Q begin | wait | Q update keyed set v = v + 1 where id = 0 | wait | Q update keyed set v = v + 2 where id = 0
                0 Q create temp table keyed as select 0 as id, 0 as v; commit | wait | settle
                0 Q begin | wait | Q update keyed set v = v + 4 where id = 0 | wait | Q select v from keyed""");
    }

    @Test
    void aFlushBetweenRequestsKeepsNoConnection() {
        through(oneLoop).check("""
                0 Q prepare a as select 1 | H | wait | settle
                0 Q execute a | H | wait | settle""");
    }

    @Test
    void aLocalResetReturnsToTheLoginsSetting() {
        through(oneLoop).check("""
                0 connect work_mem 7MB search_path one,public
                0 Q begin; set local work_mem to default; set local search_path to default; show work_mem; table twin""");
    }

    @Test
    void aResetTakesNoSnapshot() {
        through(oneLoop).check("""
                0 connect work_mem 7MB
                0 Q begin; reset all; set transaction isolation level serializable; show work_mem""");
    }

    @Test
    void aKeyedWriteLeavesNoPortal() {
        through(oneLoop).check("""
                0 Q begin | wait | Q delete from keyed where id = 0 | wait | Q delete from keyed where id = 4
                0 D P - | S""");
    }

    @Test
    void whatIsSentBeforeAFirstListenCommitsIsNotHeard() {
        through(oneLoop).check("""
                0 Q begin; listen a
                1 Q notify a, 'early'
                0 Q commit and chain
                1 Q notify a, 'in time'
                0 Q rollback""");
    }

    @Test
    void aChainedCommitsNotificationsAreOnTheirWayWhenItIsAnswered() {
        // The DDL gives the maintenance connection, which listens for all, other work.
        through(threeLoops).check("0 Q listen a" + """

                1 Q begin; notify a; comment on table plain is 'x'; commit and chain
                1 Q notify a; alter table plain add column if not exists m int; commit; begin
                1 Q notify a; alter table plain drop column m | Q commit and chain | Q commit""".repeat(5));
    }

    @Test
    void ddlTakesEffectAtAChainedCommit() {
        through(oneLoop).check("""
                1 Q select flip()
                0 Q begin; create or replace function flip() returns text language sql as $$ select mark('new') $$
                0 Q commit and chain
                1 Q select flip() | wait | settle | stir
                1 Q show app.mark""");
    }

    @Test
    void lastvalFollowsASetvalOfItsSequence() {
        through(oneLoop).check("""
                0 Q select nextval('s')
                0 Q select setval('s', 500)
                0 Q select lastval()""");
    }

    @Test
    void sequenceValuesMayBeReadAsTablesAndAheadOfADraw() {
        through(oneLoop).check("""
                0 Q select nextval('s')
                0 Q select * from lastval() join currval('s') c on c = lastval where 1 is distinct from lastval()
                0 Q select lastval(), currval('s'); select nextval('s'); select lastval(), currval('s')""");
    }

    @Test
    void aSkippedQueryLeavesTheUnnamedStatement() {
        through(oneLoop).check("""
                0 P - select 1 / (random() * 0)::int | B - - | E - 0 | Q select 2 | S
                0 stir
                0 D S - | S""");
    }

    @Test
    void aTextMayBothReadASequenceValueAndPrepare() {
        through(oneLoop).check("""
                0 Q select nextval('s')
                0 Q select lastval(); prepare a as select lastval()
                0 Q select nextval('s')
                0 Q execute a""");
    }

    @Test
    void lastvalFollowsASequenceThatGivesTheSameValueAgain() {
        through(oneLoop).check("""
                0 Q select pg_advisory_lock(1); select nextval('parent_id_seq'); select lastval()
                0 Q select nextval('s') | Q select lastval()
                0 Q select setval('parent_id_seq', 1, false); select nextval('parent_id_seq')
                0 Q select lastval()""");
    }

    @Test
    void aLocalResetOutsideATransactionWarns() {
        through(oneLoop).check("""
                0 connect work_mem 7MB
                0 Q set local work_mem to default
                0 Q begin | Q set local work_mem to default | Q show work_mem""");
    }

    @Test
    void readingSequenceValuesWaitsForNobodysLock() {
        through(oneLoop).check("""
                0 Q create temp table mine (id serial)
                0 Q begin; drop table mine; drop sequence s
                1 Q select nextval('parent' || '_id_seq')
                1 Q begin; set lock_timeout = '1min'; select nextval('child' || '_id_seq') | Q select currval('parent_id_seq')
                1 Q show lock_timeout | Q commit | Q show lock_timeout""");
    }

    @Test
    void aFailedTransactionsEndListsNoStatementOfTheRelays() {
        through(oneLoop).check("""
                0 Q begin | wait | Q select 1/0
                0 Q rollback; select name from pg_prepared_statements""");
    }

    @Test
    void aCopyMadeForOneTransactionIsNotListed() {
        through(oneLoop).check("""
                0 Q begin; set work_mem = '5MB' | wait | P s select 1 | S
                0 Q select name from pg_prepared_statements""");
    }

    @Test
    void anErrorAfterDiscardAllLeavesTheLoginsSettings() {
        through(oneLoop).check("""
                0 connect search_path one,public
                0 P - discard all | B - - | E - 0 | P - selec | S
                0 Q table twin""");
    }
}
