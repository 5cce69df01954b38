package sqlrelay.daemons.frontend.sqlrclient;

import static java.util.concurrent.CompletableFuture.failedFuture;

import io.netty.channel.EventLoop;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import sqlrelay.client.ListKind;
import sqlrelay.client.protocol.ErrorCode;
import sqlrelay.config.Settings;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.database.Database;
import sqlrelay.daemons.session.Listing;
import sqlrelay.daemons.session.SessionProperty;

/** The questions that a client asks about its database, and its switches of database and schema. */
final class Inquiries {
    /** The release of the original whose behaviour its clients get. Programs test this before using a feature. */
    private static final String COMPATIBLE_VERSION = "2.3.0";

    private static final Pattern RELEASE = Pattern.compile("(\\d{1,4})\\.(\\d{1,4})");

    private final SessionAccess access;
    private final Profile profile;

    Inquiries(SessionAccess access, Profile profile) {
        this.access = access;
        this.profile = profile;
    }

    static String serverVersion(Dialect dialect) {
        String own = Inquiries.class.getPackage().getImplementationVersion();
        return dialect.isExtended() && own != null ? own : COMPATIBLE_VERSION;
    }

    /** A refusal is an answer too, as in a transaction that has failed. */
    CompletableFuture<Void> ping() {
        // An empty query leaves PostgreSQL's transaction free to set its isolation level.
        String sql = profile.database() == Database.POSTGRESQL
                ? ""
                : profile.database().pingSql();
        return access.run(sql).exceptionallyCompose(cause -> {
            RelayError failure = RelayError.from(cause);
            return failure.kind() == ErrorKind.DATABASE ? SessionAccess.DONE : failedFuture(failure);
        });
    }

    CompletableFuture<String> get(SessionProperty property) {
        return access.call(session -> session.get(property));
    }

    CompletableFuture<String> databaseVersion(Dialect dialect) {
        return get(SessionProperty.DATABASE_VERSION).thenApply(version -> {
            Matcher release = RELEASE.matcher(version);
            if (dialect.isExtended() || profile.database() != Database.POSTGRESQL || !release.find()) {
                return version;
            }
            int number = Integer.parseInt(release.group(1)) * 10_000 + Integer.parseInt(release.group(2));
            return dialect.isOld() ? Integer.toString(number) : release.group();
        });
    }

    CompletableFuture<String> hostAddress(EventLoop loop) {
        return CompletableFuture.supplyAsync(() -> {
                    try {
                        return InetAddress.getByName(profile.host()).getHostAddress();
                    } catch (UnknownHostException unknown) {
                        return "";
                    }
                })
                .thenApplyAsync(address -> address, loop);
    }

    CompletableFuture<BigInteger> lastInsertId() {
        return get(SessionProperty.LAST_INSERT_ID).handle((id, cause) -> {
            if (cause == null) {
                return id.isEmpty() ? BigInteger.ZERO : new BigDecimal(id).toBigInteger();
            }
            RelayError failure = RelayError.from(cause);
            throw failure.kind() == ErrorKind.UNSUPPORTED
                    ? failure.withCodes(failure.sqlState(), ErrorCode.NO_LAST_INSERT_ID)
                    : failure;
        });
    }

    /** The original's clients send this for a schema too. */
    CompletableFuture<Void> selectDatabase(String name) {
        if (profile.config().get(Settings.IGNORE_SELECT_DATABASE) || name.isEmpty()) {
            return SessionAccess.DONE;
        }
        SessionProperty level = profile.databaseLevel();
        return find(level, name)
                .thenCompose(
                        found -> found.isPresent() ? set(level, found.get()) : select(profile.schemaLevel(), name));
    }

    /** Some databases would switch to a schema that does not exist without a word. */
    CompletableFuture<Void> select(SessionProperty level, String name) {
        return find(level, name)
                .thenCompose(found -> set(
                        level,
                        found.orElseThrow(() -> new RelayError(
                                ErrorKind.UNKNOWN_DATABASE,
                                "there is no database or schema \"" + name + "\"",
                                "",
                                "List them to see their names."))));
    }

    private CompletableFuture<Void> set(SessionProperty property, String value) {
        return access.call(session -> session.set(property, value));
    }

    private CompletableFuture<Optional<String>> find(SessionProperty level, String name) {
        ListKind kind = level == SessionProperty.CATALOG ? ListKind.CATALOGS : ListKind.SCHEMAS;
        return access.list(new Listing(kind, null, null, null, null, List.of())).thenApply(table -> {
            List<String> names = table.rows().stream()
                    .map(row -> String.valueOf(row.text(0)))
                    .toList();
            return Stream.of(name, profile.fold(name)).filter(names::contains).findFirst();
        });
    }
}
