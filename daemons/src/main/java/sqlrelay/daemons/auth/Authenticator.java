package sqlrelay.daemons.auth;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.netty.channel.Channel;
import java.net.InetAddress;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import sqlrelay.config.InstanceConfig;
import sqlrelay.config.Protocol;
import sqlrelay.config.Settings;
import sqlrelay.config.UserConfig;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.backend.Backend;

/** Decides who may use an instance, for all of its front ends. It follows the instance's current configuration. */
public final class Authenticator {
    /** How long a client has, from connecting, to log in. */
    public static final Duration LOGIN_TIMEOUT = Duration.ofSeconds(30);

    private static final int MAX_STRANGERS = 10_000;

    private record Rules(
            InstanceConfig config,
            AddressFilter addresses,
            Map<Protocol, UserList> users,
            Map<UserConfig, Account> accounts) {}

    private final Supplier<InstanceConfig> config;
    private final DatabaseLogins database;
    private final Throttle throttle = new Throttle();
    private final Strangers strangers = new Strangers(MAX_STRANGERS);
    private volatile Rules rules;

    public Authenticator(Supplier<InstanceConfig> config, Backend backend) {
        this.config = config;
        this.database = new DatabaseLogins(backend);
        this.rules = read(config.get(), Map.of());
    }

    /** Counts a new connection among those that have yet to log in, of which there may be only so many. */
    public void expectLogin(Channel channel) {
        strangers.add(channel);
    }

    /** Why this client's address is not let in, or null if it is. {@link #begin} checks this too. */
    public @Nullable RelayError refusalOfAddress(Channel channel) {
        InetAddress address = Addresses.ip(channel);
        return address == null || rules().addresses().admits(address)
                ? null
                : new RelayError(
                        ErrorKind.ACCESS_DENIED,
                        "connections from " + address.getHostAddress() + " are not allowed",
                        "",
                        "See allowedips and deniedips in the relay's configuration.");
    }

    /**
     * Starts a login, once any TLS handshake is over. The future completes on the client's event loop, perhaps at
     * once. An empty user stands for the one that the client's certificate names, if there is one.
     */
    public CompletableFuture<Login> begin(Channel channel, Protocol protocol, String user) {
        RelayError refusal = refusalOfAddress(channel);
        if (refusal != null) {
            return CompletableFuture.failedFuture(refusal);
        }
        return claim(channel, protocol, user).thenCompose(claim -> {
            CompletableFuture<@Nullable ScramSecret> secret = claim.account() == null
                    ? completedFuture(null)
                    : claim.account().scram();
            return onLoop(
                    channel,
                    secret.thenApply(
                            scram -> new Login(channel, protocol, claim, scram, throttle, strangers, database)));
        });
    }

    /** The same outcome, for callbacks that must run on the channel's event loop. Call it there. */
    static <T> CompletableFuture<T> onLoop(Channel channel, CompletableFuture<T> future) {
        return future.isDone() ? future : future.whenCompleteAsync((result, failure) -> {}, channel.eventLoop());
    }

    private CompletableFuture<Claim> claim(Channel channel, Protocol protocol, String claimed) {
        Rules current = rules();
        UserList users = requireNonNull(current.users().get(protocol));
        List<String> certified = Certificates.names(channel);
        String user = !claimed.isEmpty()
                ? claimed
                : certified.stream()
                        .filter(name -> users.find(name) != null)
                        .findFirst()
                        .orElse("");
        UserList.Entry listed = users.find(user);
        boolean expired =
                listed != null && !Instant.now().isBefore(listed.user().validUntil());
        // An administrator must get in while the database is down.
        boolean listDecides = listed != null
                && (expired
                        || listed.user().admin()
                        || !current.config().get(Settings.AUTH_TIER).equals("database"));
        if (listed != null && listDecides) {
            return completedFuture(
                    new Claim(user, listed.account(), expired ? Claim.EXPIRED : "", false, certified.contains(user)));
        }
        if (current.config().databaseLogins().contains(protocol)) {
            return database.lookUp(current.config(), channel, user, listed == null ? null : listed.account());
        }
        return completedFuture(new Claim(user, users.decoy(user), Claim.UNKNOWN, false, false));
    }

    @SuppressWarnings("ReferenceEquality") // A reload always makes a new object, and comparing contents is slow.
    private Rules rules() {
        Rules known = rules;
        InstanceConfig current = config.get();
        if (known.config() != current) {
            known = read(current, known.accounts());
            rules = known;
        }
        return known;
    }

    private static Rules read(InstanceConfig config, Map<UserConfig, Account> earlier) {
        Map<UserConfig, Account> accounts = new HashMap<>(earlier);
        accounts.keySet().retainAll(new HashSet<>(config.users()));
        Map<Protocol, UserList> users = new EnumMap<>(Protocol.class);
        for (Protocol protocol : Protocol.values()) {
            users.put(protocol, new UserList(config.users(protocol), accounts));
        }
        AddressFilter addresses = new AddressFilter(config.get(Settings.ALLOWED_IPS), config.get(Settings.DENIED_IPS));
        return new Rules(config, addresses, users, accounts);
    }
}
