package sqlrelay.daemons.route;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiPredicate;
import java.util.function.BinaryOperator;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.backend.mysql.connection.MySettings;
import sqlrelay.daemons.route.SettingHistory.Lasting;
import sqlrelay.daemons.session.Client.Witness.Scope;

/**
 * Reads changed settings from the member where they changed, and only when another needs them. So rollbacks, functions and
 * computed values need no imitation, and a client that stays on one member pays nothing.
 */
final class ReadBackMirror extends Mirror {
    /** MySQL's error, where PostgreSQL gives NULL. */
    private static final int UNKNOWN_VARIABLE = 1193;

    /** MariaDB's error for asking what kind of number a geometry is. */
    private static final int ILLEGAL_TYPES = 4078;

    private final SettingsDialect dialect;
    private final Map<String, String> wanted = new HashMap<>();
    private final Map<String, Leg> changing = new HashMap<>();
    private final Map<String, Lasting> lasting = new HashMap<>();
    private final Map<String, Leg> unread = new HashMap<>();
    private final Map<String, SettingHistory> inTransaction = new HashMap<>();

    /** Those of an ended transaction whose settings may have to be read from more than one leg. */
    private final Map<String, SettingHistory> unsettled = new HashMap<>();

    /** Where each was last read, or is to be. */
    private final Map<String, Leg> holders = new HashMap<>();

    private final List<Leg> legs;
    private boolean awaitsSettling;

    /** One whose lasting value can't be told. That ends the session, but only after the commit has been reported. */
    private @Nullable String uncertain;

    ReadBackMirror(SettingsDialect dialect, List<Leg> legs) {
        this.dialect = dialect;
        this.legs = legs;
    }

    /** Work on several legs reads first, since a leg that is busy could not be asked. */
    @Override
    boolean isCurrent(Leg leg, boolean alone) {
        return super.isCurrent(leg, alone) && (alone || unread.isEmpty());
    }

    @Override
    CompletableFuture<Void> readFromOthers(Leg leg) {
        return unread.isEmpty() ? super.readFromOthers(leg) : readUnread((name, source) -> source != leg);
    }

    @Override
    CompletableFuture<Void> bringUp(Leg leg, boolean alone) {
        long target = version;
        return readUnread((name, source) -> source != leg
                        || !alone
                        || unsettled.containsKey(name)
                        || isInHistory(name, SettingHistory::isContested))
                .thenCompose(done -> {
                    if (uncertain != null) {
                        RelayError reason = RouteErrors.uncertainSetting(uncertain);
                        leg.conversation.fail(reason);
                        throw reason;
                    }
                    return unsettled.isEmpty()
                            ? apply(leg).thenRun(() -> leg.settings.version = target)
                            : bringUp(leg, alone);
                });
    }

    @Override
    @Nullable
    CompletableFuture<Void> settle() {
        boolean isDue = awaitsSettling && !unsettled.isEmpty();
        awaitsSettling = false;
        return isDue ? readUnsettled().exceptionally(failure -> null) : null;
    }

    @Override
    @Nullable
    Leg holderOf(String name, boolean hasTransactionFailed) {
        SettingHistory undone = hasTransactionFailed ? inTransaction.get(name) : null;
        return undone != null ? undone.first() : holders.get(name);
    }

    @Override
    void forget(Leg leg) {
        super.forget(leg);
        changing.values().removeIf(source -> source == leg);
        unread.values().removeIf(source -> source == leg);
        holders.values().removeIf(source -> source == leg);
        inTransaction.values().removeIf(history -> !history.goOnWithout(leg));
        unsettled.values().removeIf(history -> !history.goOnWithout(leg));
        unsettled.keySet().retainAll(unread.keySet());
    }

    @Override
    void clear() {
        wanted.keySet().removeIf(name -> !name.equals(MySettings.DATABASE));
        version++;
    }

    @Override
    boolean dependsOn(Leg leg) {
        return unread.containsValue(leg)
                || Stream.concat(inTransaction.values().stream(), unsettled.values().stream())
                        .anyMatch(history -> history.needs(leg));
    }

    @Override
    void onChanging(Leg leg, Set<String> names, boolean orOthers, Scope scope) {
        note(
                leg,
                names,
                switch (scope) {
                    case TRANSACTION -> Lasting.NO;
                    case EITHER -> Lasting.PERHAPS;
                    case SESSION -> Lasting.IF_EVALUATED;
                });
        if (orOthers) {
            note(leg, wanted.keySet(), Lasting.UNNAMED);
            note(leg, unread.keySet(), Lasting.UNNAMED);
        }
    }

    @Override
    void onSetEnd(boolean failed) {
        if (failed) {
            changing.clear();
        }
        lasting.replaceAll((name, told) -> told == Lasting.IF_EVALUATED ? Lasting.YES : told);
    }

    @Override
    void onStatementEnd(boolean isInTransaction) {
        if (!changing.isEmpty()) {
            if (isInTransaction && dialect.rollsBack()) {
                changing.forEach((name, leg) -> inTransaction
                        .computeIfAbsent(name, any -> new SettingHistory(leg))
                        .onChanged(
                                leg,
                                requireNonNull(lasting.get(name)),
                                unread.containsKey(name) ? null : wanted.get(name)));
            }
            doubt(changing);
            changing.clear();
        }
        lasting.clear();
    }

    @Override
    CompletableFuture<Void> beforeCommit() {
        return inTransaction.isEmpty()
                ? super.beforeCommit()
                : readUnread((name, source) -> isInHistory(name, SettingHistory::awaitsReading));
    }

    @Override
    void onSavepointEnd(int depth, boolean isRollback) {
        inTransaction.values().forEach(history -> history.onSavepointEnd(depth, isRollback));
    }

    @Override
    void onUndo(boolean transactionEnded) {
        if (inTransaction.isEmpty()) {
            return;
        }
        Map<String, Leg> sources = new HashMap<>();
        inTransaction.forEach(
                (name, history) -> sources.put(name, transactionEnded ? history.latest() : history.first()));
        doubt(sources);
        if (transactionEnded) {
            inTransaction.values().removeIf(history -> !history.isContested());
            unsettled.putAll(inTransaction);
            inTransaction.clear();
            awaitsSettling = true;
        }
    }

    private void note(Leg leg, Set<String> names, Lasting told) {
        for (String name : dialect.affected(List.copyOf(names))) {
            if (!isRepeating(leg)) {
                changing.put(name, leg);
                lasting.merge(name, told, BinaryOperator.maxBy(Comparator.naturalOrder()));
            }
            leg.settings.changed.add(name);
        }
    }

    /** A copy that only repeats a write is no source of settings, so the session can go on without it. */
    private static boolean isRepeating(Leg leg) {
        Policy policy = leg.conversation.policy();
        return policy.membersAreCopies() && leg.hasJoined && leg != policy.home();
    }

    private boolean isInHistory(String name, Predicate<SettingHistory> state) {
        SettingHistory history = inTransaction.get(name);
        return history != null && state.test(history);
    }

    private CompletableFuture<Void> readUnsettled() {
        return unsettled.isEmpty()
                ? CompletableFuture.completedFuture(null)
                : readUnread((name, source) -> unsettled.containsKey(name)).thenCompose(done -> readUnsettled());
    }

    private CompletableFuture<Void> readUnread(BiPredicate<String, Leg> isNeeded) {
        Map<Leg, List<String>> sources = new HashMap<>();
        unread.forEach((name, source) -> {
            if (isNeeded.test(name, source)) {
                sources.computeIfAbsent(source, any -> new ArrayList<>()).add(name);
            }
        });
        List<CompletableFuture<Void>> reads = new ArrayList<>();
        sources.forEach((source, names) -> reads.add(readWithUnnamed(source, names)));
        return CompletableFuture.allOf(reads.toArray(CompletableFuture[]::new));
    }

    private void doubt(Map<String, Leg> sources) {
        version++;
        unread.putAll(sources);
        holders.putAll(sources);
        legs.forEach(leg -> leg.settings.values.keySet().removeAll(sources.keySet()));
    }

    private CompletableFuture<Void> readWithUnnamed(Leg source, List<String> names) {
        if (!names.remove(MySettingsDialect.UNNAMED_VARIABLES)) {
            return read(source, names);
        }
        return MySettingsDialect.userVariables(source).thenCompose(found -> {
            if (unread.remove(MySettingsDialect.UNNAMED_VARIABLES, source)) {
                found.stream()
                        .filter(name -> unread.putIfAbsent(name, source) == null)
                        .forEach(names::add);
            }
            return names.isEmpty() ? CompletableFuture.completedFuture(null) : read(source, names);
        });
    }

    private CompletableFuture<Void> read(Leg source, List<String> names) {
        return source.send(dialect.read(names, source)).thenCompose(outcome -> {
            RelayError error = outcome.error();
            if (error == null || (error.number() != UNKNOWN_VARIABLE && error.number() != ILLEGAL_TYPES)) {
                keep(
                        source,
                        names,
                        dialect.values(names, outcome.orThrow().rows().get(0), source.destination()));
            } else if (names.size() > 1) {
                return CompletableFuture.allOf(
                        names.stream().map(name -> read(source, List.of(name))).toArray(CompletableFuture[]::new));
            } else if (error.number() == ILLEGAL_TYPES) {
                return MySettingsDialect.bytesOf(names.get(0), source)
                        .thenAccept(bytes -> keep(source, names, List.of(bytes)));
            } else {
                keep(source, names, List.of(SettingsDialect.UNKNOWN));
            }
            return CompletableFuture.completedFuture(null);
        });
    }

    private void keep(Leg source, List<String> names, List<String> values) {
        for (int index = 0; index < names.size(); index++) {
            String name = names.get(index);
            if (unread.get(name) != source) {
                continue; // Another leg's use has asked the same, and moved on.
            }
            SettingHistory history = unsettled.get(name);
            if (history != null && history.passesOver(values.get(index))) {
                unread.put(name, history.latest());
                holders.put(name, history.latest());
                continue;
            }
            if (history != null && !history.isCertain(values.get(index))) {
                uncertain = name;
            }
            SettingHistory open = inTransaction.get(name);
            if (open != null) {
                open.onRead(values.get(index));
            }
            unsettled.remove(name);
            unread.remove(name);
            if (values.get(index).equals(SettingsDialect.UNKNOWN)) {
                wanted.remove(name);
            } else {
                wanted.put(name, values.get(index));
                source.settings.values.put(name, values.get(index));
            }
        }
    }

    private CompletableFuture<Void> apply(Leg leg) {
        Map<String, String> lacking = new TreeMap<>(wanted);
        lacking.keySet()
                .removeIf(name -> unread.containsKey(name)
                        || requireNonNull(wanted.get(name)).equals(leg.settings.values.get(name))
                        || (SettingsDialect.DEFAULT.equals(wanted.get(name)) && !leg.settings.changed.contains(name))
                        || (leg.isApart && name.equals("autocommit")));
        if (lacking.isEmpty()) {
            return CompletableFuture.completedFuture(null);
        }
        for (String name : dialect.affected(List.copyOf(lacking.keySet()))) {
            if (wanted.containsKey(name) && !unread.containsKey(name)) {
                lacking.put(name, wanted.get(name));
            }
        }
        leg.settings.changed.addAll(lacking.keySet());
        Set<String> local = new HashSet<>();
        lacking.forEach((name, value) -> {
            SettingHistory history = inTransaction.get(name);
            if (history != null && history.needs(leg)) {
                local.add(name);
            } else if (history != null) {
                history.onCopied(leg, value);
            }
        });
        return leg.sendInTurn(dialect.apply(lacking, local, leg.destination()))
                .thenRun(() -> leg.settings.values.putAll(lacking));
    }
}
