package sqlrelay.daemons.route;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import sqlrelay.config.Dbase;

/** One client's legs, and the mirrors that keep their settings alike. */
final class Legs {
    final LastInsertId insertId = new LastInsertId();
    final Overrides overrides = new Overrides();
    final Recalls recalls = new Recalls();

    private final Function<Destination, Leg> maker;
    private final List<Leg> legs = new ArrayList<>();
    private final Map<Dbase, Mirror> byDialect = new EnumMap<>(Dbase.class);
    private final List<Mirror> mirrors = new ArrayList<>();

    Legs(Function<Destination, Leg> maker) {
        this.maker = maker;
    }

    Leg to(Destination destination) {
        for (int index = 0; index < legs.size(); index++) {
            Leg leg = legs.get(index);
            if (leg.destination() == destination && !leg.isApart) {
                return leg;
            }
        }
        return add(destination);
    }

    Leg openApart(Destination destination) {
        Leg leg = add(destination);
        leg.isApart = true;
        return leg;
    }

    void onClosed(Leg leg) {
        if (leg.isApart) {
            legs.remove(leg);
        }
    }

    /** A copy, so that they may come and go meanwhile. */
    List<Leg> all() {
        return List.copyOf(legs);
    }

    List<Leg> connected() {
        return legs.stream().filter(leg -> leg.isConnected() && !leg.isApart).toList();
    }

    /** Why some member keeps a server connection for the client, or empty. */
    String pinReason() {
        return legs.stream()
                .map(Leg::client)
                .map(member -> member == null ? "" : member.pinReason())
                .filter(reason -> !reason.isEmpty())
                .findFirst()
                .orElse("");
    }

    void onClientWritable() {
        for (int index = 0; index < legs.size(); index++) {
            legs.get(index).onClientWritable();
        }
    }

    /** Drops every connection, and forgets the settings. */
    void reset() {
        all().forEach(leg -> leg.drop(RouteErrors.lost(leg.destination(), "the session was reset")));
        mirrors.forEach(Mirror::clear);
        insertId.clear();
    }

    Mirror mirrorFor(Destination destination) {
        return byDialect.computeIfAbsent(destination.config().dialect(), dialect -> {
            Mirror mirror =
                    switch (dialect) {
                        case POSTGRESQL -> new ReadBackMirror(new PgSettingsDialect(), legs);
                        case MYSQL -> new ReadBackMirror(new MySettingsDialect(), legs);
                        default -> new ReplayMirror();
                    };
            mirrors.add(mirror);
            return mirror;
        });
    }

    /** @param isSet whether it concerned only the session, and so has done either all that it says or nothing */
    void onStatementEnd(boolean isSet, boolean failed, boolean inTransaction) {
        for (int index = 0; index < mirrors.size(); index++) {
            if (isSet) {
                mirrors.get(index).onSetEnd(failed);
            }
            mirrors.get(index).onStatementEnd(inTransaction);
        }
    }

    CompletableFuture<Void> beforeCommit() {
        CompletableFuture<Void> done = CompletableFuture.completedFuture(null);
        for (Mirror mirror : mirrors) {
            done = done.thenCompose(previous -> mirror.beforeCommit());
        }
        return done;
    }

    void onSavepointEnd(int depth, boolean isRollback) {
        mirrors.forEach(mirror -> mirror.onSavepointEnd(depth, isRollback));
    }

    void onUndo(boolean transactionEnded) {
        for (int index = 0; index < mirrors.size(); index++) {
            mirrors.get(index).onUndo(transactionEnded);
        }
    }

    private Leg add(Destination destination) {
        Leg leg = maker.apply(destination);
        legs.add(leg);
        return leg;
    }
}
