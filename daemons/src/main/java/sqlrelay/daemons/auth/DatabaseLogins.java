package sqlrelay.daemons.auth;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.github.benmanes.caffeine.cache.Caffeine;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.EventLoop;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import sqlrelay.config.InstanceConfig;
import sqlrelay.config.StoredPassword;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.Value;
import sqlrelay.core.ValueType;
import sqlrelay.daemons.backend.Backend;
import sqlrelay.daemons.pgwire.PgLink;
import sqlrelay.daemons.pool.Borrower;
import sqlrelay.daemons.pool.Credentials;
import sqlrelay.daemons.pool.Demand;
import sqlrelay.daemons.pool.Lease;
import sqlrelay.daemons.pool.Pool;
import sqlrelay.daemons.pool.PooledConnection;
import sqlrelay.daemons.session.Client;
import sqlrelay.daemons.session.FirstRow;
import sqlrelay.daemons.session.Request;
import sqlrelay.daemons.session.Row;
import sqlrelay.daemons.session.Session;

/**
 * Logins that the database checks. An open pooled connection proves nothing about today's password, so the relay
 * makes a new one, at most once a second for each login. On PostgreSQL it also reads the role at every login.
 */
final class DatabaseLogins {
    private static final int MAX_REMEMBERED = 10_000;
    private static final String ROLE = """
            select pg_catalog.has_table_privilege('pg_catalog.pg_authid', 'select'),
                   (select rolcanlogin and coalesce(rolvaliduntil > pg_catalog.now(), true)
                    from pg_catalog.pg_roles where rolname = $1)""";
    private static final String VERIFIER = "select rolpassword from pg_catalog.pg_authid where rolname = $1";

    private final Backend backend;
    private final Account model = Account.unguessable();
    private final Map<Credentials, CompletableFuture<String>> recent = Caffeine.newBuilder()
            .expireAfterWrite(Duration.ofSeconds(1))
            .maximumSize(MAX_REMEMBERED)
            .<Credentials, CompletableFuture<String>>build()
            .asMap();

    /** Kept so that a client that sends its password is not hashed at every login. */
    private final Map<List<String>, Account> accounts = Caffeine.newBuilder()
            .maximumSize(MAX_REMEMBERED)
            .<List<String>, Account>build()
            .asMap();

    DatabaseLogins(Backend backend) {
        this.backend = backend;
    }

    /** {@code listed} is the user's entry in the configuration, whose verifier serves if the server's can't be read. */
    CompletableFuture<Claim> lookUp(InstanceConfig config, Channel channel, String user, @Nullable Account listed) {
        boolean isPostgres = backend instanceof PgLink.Source;
        Account fallback =
                isPostgres && listed != null && listed.password().scram().isPresent() ? listed : null;
        boolean hasOwnLogin = config.servers().stream()
                .allMatch(server -> server.connectString().get("user").isPresent());
        if (!isPostgres || !hasOwnLogin) {
            return completedFuture(new Claim(user, fallback, "", true, false));
        }
        Session session = backend.openSession(new Client(
                new Client.Identity("", "login", Addresses.describe(channel), null),
                channel.eventLoop(),
                Client.Control.NONE));
        ChannelFutureListener abandon = closed -> session.close();
        channel.closeFuture().addListener(abandon);
        return query(session, ROLE, user)
                .thenApply(Optional::orElseThrow)
                .thenCompose(role -> "t".equals(role.text(0))
                        ? query(session, VERIFIER, user)
                                .thenApply(row -> withVerifier(user, role, row.map(each -> each.text(0))))
                        : completedFuture(new Claim(user, fallback, objection(role), true, false)))
                .whenComplete((claim, failure) -> {
                    channel.closeFuture().removeListener(abandon);
                    session.close();
                });
    }

    /** Why the database refuses this login, or empty. The future may complete on any thread. */
    CompletableFuture<String> objectionTo(Credentials login, EventLoop loop) {
        CompletableFuture<String> verdict = new CompletableFuture<>();
        CompletableFuture<String> earlier = recent.putIfAbsent(login, verdict);
        if (earlier != null) {
            return earlier;
        }
        probe(backend.pool(), new Demand(loop, login.asProbe()), verdict, () -> recent.remove(login, verdict));
        return verdict;
    }

    private Claim withVerifier(String user, Row role, Optional<String> stored) {
        return stored.map(verifier -> new Claim(user, account(user, verifier), objection(role), true, false))
                .orElseGet(() -> new Claim(
                        user, model.decoy(user), "there is no such role, or it has no password", true, false));
    }

    private Account account(String user, String verifier) {
        return accounts.computeIfAbsent(
                List.of(user, verifier), key -> new Account(user, StoredPassword.parse(verifier)));
    }

    private static String objection(Row role) {
        if (role.text(1) == null) {
            return Claim.UNKNOWN;
        }
        return "t".equals(role.text(1)) ? "" : Claim.EXPIRED;
    }

    private static CompletableFuture<Optional<Row>> query(Session session, String sql, String user) {
        return FirstRow.of(session, Request.of(sql, List.of(Value.of(ValueType.TEXT, user))));
    }

    private static <C extends PooledConnection> void probe(
            Pool<C> pool, Demand demand, CompletableFuture<String> verdict, Runnable forget) {
        pool.acquire(demand, new Borrower<>() {
            @Override
            public void onLease(Lease<C> lease) {
                lease.discard();
                verdict.complete("");
            }

            @Override
            public void onRefused(RelayError reason) {
                forget.run();
                if (reason.kind() == ErrorKind.LOGIN_REFUSED) {
                    verdict.complete("the database says: " + reason.getMessage());
                } else {
                    verdict.completeExceptionally(reason);
                }
            }
        });
    }
}
