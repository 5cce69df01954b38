package sqlrelay.daemons.classify;

import java.util.Collections;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.Set;
import sqlrelay.core.sql.Fingerprint;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.daemons.classify.Facts.Verb;

/** {@link Facts} in the making: what has been found so far in a piece of SQL. */
public class Outcome {
    public final Set<Effect> effects = EnumSet.noneOf(Effect.class);
    public final Set<String> settings = new HashSet<>();
    public final Set<Integer> settingParameters = new HashSet<>();
    public final Set<Long> sequences = new HashSet<>();
    public final Set<String> relations = new HashSet<>();
    public String opaqueReason = "";
    public boolean maySetLocally;

    // The parts of Reach.
    public final Set<String> written = new HashSet<>();
    public boolean writesUnknown;
    public boolean unrepeatable;

    private boolean evadesReadOnly;
    private String prepares = "";
    private String commitsPrepared = "";
    /** Does something other than reading, or may answer differently on another connection. */
    public boolean unproven;
    /** See {@link Facts#takenForGranted}. */
    public boolean takenForGranted;

    /** Only of its own text, since a function or trigger leaves the count alone. */
    public Facts.Count count = Facts.Count.KEPT;

    /** What was found depends on the value of a literal. */
    public boolean dependsOnLiterals;

    public final void add(Effect effect) {
        effects.add(effect);
    }

    /** It runs code that can't be read. */
    public final void opaque(String reason) {
        writesUnknown = true;
        unrepeatable = true;
        pin(reason);
    }

    /** It leaves state that can be neither moved nor checked, though what it does to tables is known. */
    public final void pin(String reason) {
        if (effects.add(Effect.OPAQUE)) {
            opaqueReason = reason;
        }
    }

    /** See {@link Reach#evadesReadOnly}. */
    public final void evadeReadOnly() {
        evadesReadOnly = true;
        unproven = true;
    }

    public final void prepareTransaction(String id) {
        dependsOnLiterals = true;
        writesUnknown |= !prepares.isEmpty();
        prepares = id;
    }

    public final void commitPrepared(String id) {
        dependsOnLiterals = true;
        writesUnknown |= id.isEmpty() || !commitsPrepared.isEmpty();
        commitsPrepared = id;
    }

    /** Takes in what other code does. */
    public final void include(Outcome other) {
        if (opaqueReason.isEmpty()) {
            opaqueReason = other.opaqueReason;
        }
        effects.addAll(other.effects);
        settings.addAll(other.settings);
        maySetLocally |= other.maySetLocally;
        settingParameters.addAll(other.settingParameters);
        sequences.addAll(other.sequences);
        relations.addAll(other.relations);
        unproven |= other.unproven;
        takenForGranted |= other.takenForGranted;
        written.addAll(other.written);
        writesUnknown |= other.writesUnknown;
        unrepeatable |= other.unrepeatable;
        evadesReadOnly |= other.evadesReadOnly;
        if (!other.prepares.isEmpty()) {
            prepareTransaction(other.prepares);
        }
        if (!other.commitsPrepared.isEmpty()) {
            commitPrepared(other.commitsPrepared);
        }
    }

    public final Facts toFacts(String sql, LexicalRules rules, Verb verb) {
        return new Facts(
                Utf8View.toText(Fingerprint.of(sql, rules)),
                verb,
                verb == Verb.DATA && !unproven && effects.isEmpty(),
                takenForGranted,
                Collections.unmodifiableSet(effects),
                Set.copyOf(settings),
                maySetLocally,
                settingParameters.stream().sorted().toList(),
                Set.copyOf(sequences),
                Set.copyOf(relations),
                new Reach(Set.copyOf(written), writesUnknown, !unrepeatable, prepares, commitsPrepared, evadesReadOnly),
                count,
                Utf8View.toText(opaqueReason));
    }
}
