package sqlrelay.frameworks;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.testkit.PostgresDatabase;
import sqlrelay.testkit.PostgresServer;

/**
 * One small bank, written on each framework. After the migrations, 50 clients on a pool of 5 each open an account and
 * pay 1 to 20 into it, and into the shared account 1. Each payment also has an entry that is rolled back. The programs
 * check what they read; the books are checked here.
 */
class FrameworksTest {
    static final int CLIENTS = 50;
    static final int PAYMENTS = 20;
    private static final int PAID = PAYMENTS * (PAYMENTS + 1) / 2;

    private final PostgresDatabase database = PostgresServer.shared().createDatabase();
    private final RunningRelay relay =
            RunningRelay.inFrontOf(database).poolSize(5).start();

    @AfterEach
    void stop() {
        relay.close();
    }

    @Test
    void django() throws Exception {
        checkProgram("Django", "django/main.py", "held cursor");
    }

    @Test
    void sqlAlchemy() throws Exception {
        checkProgram("SQLAlchemy", "with_sqlalchemy.py");
    }

    @Test
    void phpPdo() throws Exception {
        checkProgram("PHP PDO", "with_pdo.php");
    }

    @Test
    void nodePostgres() throws Exception {
        checkProgram("node-postgres", "node/main.js");
    }

    @Test
    void hibernateWithFlyway() throws Exception {
        HibernateBank bank = new HibernateBank(relay);
        check("Hibernate", bank::migrate, bank::work, List.of());
    }

    private void checkProgram(String name, String program, String... neededPins) throws Exception {
        check(
                name,
                () -> Programs.run(relay, program, "migrate"),
                () -> Programs.run(relay, program, "work"),
                List.of(neededPins));
    }

    private void check(String name, PinMeter.Work migrate, PinMeter.Work work, List<String> neededPins)
            throws Exception {
        PinMeter migrating = PinMeter.during(relay, migrate);
        PinMeter working = PinMeter.during(relay, work);
        System.out.printf("| %s | %s | %s |%n", name, migrating, working);

        assertThat(working.mostClients()).isGreaterThanOrEqualTo(CLIENTS);
        assertThat(database.queryLong("select balance from account where id = 1"))
                .isEqualTo(CLIENTS * PAID);
        assertThat(database.queryColumn("""
                        select concat_ws(' ', balance, count(*), sum(amount), bool_and(note = owner))
                        from account join entry on account_id = account.id group by account.id""")).hasSize(CLIENTS).containsOnly(PAID + " " + PAYMENTS + " " + PAID + " t");
        assertThat(working.reasons().keySet())
                .filteredOn(reason -> !reason.contains("catalog")) // On a busy machine, a poll of it may be late.
                .isSubsetOf(neededPins);
    }
}
