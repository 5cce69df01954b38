package sqlrelay.frameworks;

import static org.assertj.core.api.Assertions.assertThat;

import jakarta.persistence.Entity;
import jakarta.persistence.FetchType;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.GenerationType;
import jakarta.persistence.Id;
import jakarta.persistence.LockModeType;
import jakarta.persistence.ManyToOne;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.flywaydb.core.Flyway;
import org.hibernate.Session;
import org.hibernate.SessionFactory;
import org.hibernate.cfg.Configuration;
import sqlrelay.daemons.RunningRelay;

/** The bank of {@link FrameworksTest} on Hibernate, with Flyway's migrations. */
final class HibernateBank {
    @Entity(name = "account")
    public static class Account {
        @Id
        @GeneratedValue(strategy = GenerationType.IDENTITY)
        Long id;

        String owner;
        int balance;
    }

    @Entity(name = "entry")
    public static class Entry {
        @Id
        @GeneratedValue(strategy = GenerationType.SEQUENCE)
        Long id;

        @ManyToOne(fetch = FetchType.LAZY)
        Account account;

        int amount;
        String note;
    }

    private final String url;

    HibernateBank(RunningRelay relay) {
        url = "jdbc:postgresql://127.0.0.1:%d/%s".formatted(relay.port("postgresql"), RunningRelay.ID);
    }

    void migrate() {
        Flyway flyway = Flyway.configure()
                .dataSource(url, RunningRelay.USER, RunningRelay.PASSWORD)
                .load();
        assertThat(flyway.migrate().migrationsExecuted).isEqualTo(2);
        flyway.validate();
    }

    void work() throws Exception {
        ExecutorService threads = Executors.newCachedThreadPool();
        try (SessionFactory factory = new Configuration()
                .addAnnotatedClass(Account.class)
                .addAnnotatedClass(Entry.class)
                .setJdbcUrl(url)
                .setCredentials(RunningRelay.USER, RunningRelay.PASSWORD)
                .setProperty("hibernate.connection.initial_pool_size", FrameworksTest.CLIENTS)
                .setProperty("hibernate.connection.pool_size", FrameworksTest.CLIENTS)
                .setProperty("hibernate.connection.autocommit", true)
                .setProperty("hibernate.hbm2ddl.auto", "validate")
                .buildSessionFactory()) {
            for (Future<Object> done : threads.invokeAll(IntStream.range(0, FrameworksTest.CLIENTS)
                    .<Callable<Object>>mapToObj(number -> Executors.callable(() -> client(factory, "client " + number)))
                    .toList())) {
                done.get();
            }
        } finally {
            threads.shutdown();
        }
    }

    private static void client(SessionFactory factory, String owner) {
        Account opened = new Account();
        opened.owner = owner;
        factory.inTransaction(session -> session.persist(opened));
        for (int payment = 1; payment <= FrameworksTest.PAYMENTS; payment++) {
            int amount = payment;
            factory.inTransaction(session -> {
                enter(session, opened.id, amount).account.balance += amount;
                session.find(Account.class, 1L, LockModeType.PESSIMISTIC_WRITE).balance += amount;
            });
            factory.inSession(session -> {
                session.beginTransaction();
                enter(session, opened.id, -1);
                session.getTransaction().rollback();
            });
            factory.inSession(session -> assertThat(session.createQuery(
                                    "select sum(e.amount) from entry e where e.account.owner = :owner", Long.class)
                            .setParameter("owner", owner)
                            .getSingleResult())
                    .isEqualTo(session.find(Account.class, opened.id).balance));
        }
    }

    private static Entry enter(Session session, long account, int amount) {
        Entry entry = new Entry();
        entry.account = session.find(Account.class, account);
        entry.amount = amount;
        entry.note = entry.account.owner;
        session.persist(entry);
        session.flush();
        return entry;
    }
}
