package sqlrelay.daemons.replication;

import java.util.List;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.pool.Server;

/** A copy for each of the pool's servers, whether it serves or not. Any thread may call it. */
final class Copies {
    private final Servers servers;
    private volatile List<Copy> all = List.of();

    Copies(Servers servers) {
        this.servers = servers;
    }

    List<Copy> all() {
        return all;
    }

    /** The same, after a look at the pool, whose servers a reload may have changed. */
    synchronized List<Copy> renewed() {
        List<Server> configured = servers.backend().pool().servers();
        if (!configured.equals(all.stream().map(copy -> copy.server).toList())) {
            List<Copy> old = all;
            all = configured.stream()
                    .map(server -> old.stream()
                            .filter(copy -> copy.server == server)
                            .findFirst()
                            .orElseGet(() -> new Copy(server, servers)))
                    .toList();
        }
        return all;
    }

    @Nullable
    Copy find(String id) {
        return all.stream().filter(copy -> copy.id().equals(id)).findFirst().orElse(null);
    }

    /** The one that an operator has named. */
    Copy require(String id) {
        Copy copy = find(id);
        if (copy == null) {
            throw new RelayError(
                    ErrorKind.INVALID_INPUT, "there is no copy \"%s\"".formatted(id), "", "See \"relayctl copies\".");
        }
        return copy;
    }

    /** Has the pool lend clients no connection to those that don't serve. */
    void withholdAllBut(Roster roster) {
        for (Copy copy : all) {
            String reason = roster.serving().contains(copy.id())
                    ? ""
                    : roster.out().getOrDefault(copy.id(), "it has not been verified");
            if (!reason.equals(copy.server.withheldReason()) && !copy.server.isRemoved()) {
                servers.backend().pool().withhold(copy.id(), reason);
            }
        }
    }
}
