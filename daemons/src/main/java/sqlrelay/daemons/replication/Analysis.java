package sqlrelay.daemons.replication;

import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.sql.Lexer;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.daemons.classify.Effect;
import sqlrelay.daemons.classify.Facts;
import sqlrelay.daemons.replication.plan.Catalog;
import sqlrelay.daemons.replication.plan.Planner;
import sqlrelay.daemons.replication.plan.WritePlan;
import sqlrelay.daemons.route.Statement;
import sqlrelay.daemons.session.Link.Reading;
import sqlrelay.daemons.session.Recall;
import sqlrelay.daemons.sharing.watch.CatalogWatch.Knowledge;

/** What has been found out about one text. It stays with a prepared statement until the lead's catalog changes. */
final class Analysis {
    private static final Set<Effect> MAY_STORE = EnumSet.of(
            Effect.DRAWS_SEQUENCES,
            Effect.DRAWS_UNNAMED_SEQUENCES,
            Effect.CHANGES_CATALOG,
            Effect.TEMPORARY_OBJECTS,
            Effect.UNKNOWN_NAMES,
            Effect.OPAQUE);
    private static final Set<Effect> ONLY_ASKS = EnumSet.of(Effect.READS_DIAGNOSTICS, Effect.USER_VARIABLES);

    private record Planned(Catalog catalog, WritePlan plan) {}

    private final Copy lead;
    private final Knowledge<?> knowledge;
    private final Reading reading;
    private final String sql;
    private final Facts facts;
    private final boolean bindsOwnTypes;
    private final Servers servers;
    private volatile @Nullable Planner planner;
    private volatile @Nullable Planned planned;

    private Analysis(Servers servers, Copy lead, String sql, Reading reading, boolean bindsOwnTypes) {
        this.servers = servers;
        this.lead = lead;
        this.knowledge = servers.knowledge(lead);
        this.bindsOwnTypes = bindsOwnTypes;
        this.reading = reading;
        this.sql = sql;
        this.facts = servers.classify(lead, sql, reading);
    }

    static Analysis of(Statement statement, Servers servers, Copy lead, Reading reading) {
        boolean bindsOwnTypes = statement.bindsOwnTypes();
        if (statement.memo() instanceof Analysis known
                && known.holdsFor(lead)
                && known.bindsOwnTypes == bindsOwnTypes
                && known.reading.equals(reading)) {
            return known;
        }
        Analysis analysis = new Analysis(servers, lead, statement.sql(), reading, bindsOwnTypes);
        statement.setMemo(analysis);
        return analysis;
    }

    /** Itself, or that of the same text by what is known now. */
    Analysis renewed(Copy present) {
        return holdsFor(present) ? this : new Analysis(servers, present, sql, reading, bindsOwnTypes);
    }

    private boolean holdsFor(Copy present) {
        Knowledge<?> now = servers.knowledge(present);
        return lead == present && knowledge.epoch() == now.epoch() && knowledge.current() == now.current();
    }

    boolean isCurrent() {
        return knowledge.current();
    }

    /** Whether any copy can answer it. */
    boolean isProvenRead() {
        return facts.provenRead() && knowledge.current();
    }

    /** Whether it reads PostgreSQL's catalog; or no table, as when it only calls {@code format_type()} or casts to {@code regclass}. */
    boolean mayUseObjectIds() {
        for (String table : facts.relations()) {
            if (table.startsWith("pg_")) {
                return true;
            }
        }
        return facts.relations().isEmpty();
    }

    /** Whether it is known to store nothing, though it may lock rows or look at its own session. */
    boolean storesNothing() {
        return knowledge.current()
                && !facts.reach().mayWrite()
                && Collections.disjoint(facts.effects(), MAY_STORE)
                && planner().isQuery();
    }

    /** The lead's session reports such a setting only if the text has its name. */
    boolean maySetLocally() {
        return facts.maySetLocally();
    }

    /** What it asks about earlier statements, if it needs nothing else of the lead's. */
    Set<Recall> recalls() {
        Set<Recall> asked = EnumSet.noneOf(Recall.class);
        if (facts.has(Effect.READS_DIAGNOSTICS)
                && ONLY_ASKS.containsAll(facts.effects())
                && facts.relations().isEmpty()) {
            for (Lexer lexer = new Lexer(sql, reading.rules()); lexer.next() != TokenKind.END; ) {
                if (lexer.isAnyWord("found_rows", "row_count")) {
                    asked.add(Recall.valueOf(lexer.text().toUpperCase(Locale.ROOT)));
                }
            }
            return asked.isEmpty() ? EnumSet.of(Recall.CONDITIONS) : asked;
        }
        return asked;
    }

    boolean namesNoWrite() {
        return facts.reach().written().isEmpty() && !facts.has(Effect.DRAWS_SEQUENCES);
    }

    boolean hasUnknownNames() {
        return facts.has(Effect.UNKNOWN_NAMES);
    }

    /** Whether it may change a setting in code that the lead's session doesn't know yet, and so wouldn't report. */
    boolean maySetUnseen(WritePlan plan) {
        return plan.codeMaySet() && (!knowledge.current() || hasUnknownNames());
    }

    /** Those that the text of MariaDB's PREPARE may change. The lead's session doesn't report them when it is run. */
    Set<String> preparedSettings() {
        String text = planner().preparedText();
        return text == null ? Set.of() : servers.classify(lead, text, reading).settings();
    }

    Planner planner() {
        Planner known = planner;
        if (known == null) {
            known = newPlanner(bindsOwnTypes);
            planner = known;
        }
        return known;
    }

    WritePlan plan(Catalog catalog, List<String> path, Set<String> temporaries) {
        Planned known = planned;
        if (known != null && known.catalog() == catalog && temporaries.isEmpty()) {
            return known.plan();
        }
        WritePlan plan = planner().plan(catalog, path, temporaries);
        if (temporaries.isEmpty() && missesWrite(plan)) {
            // An operator can give a value a type of the user's that the text doesn't name.
            plan = newPlanner(true).plan(catalog, path, temporaries);
            if (missesWrite(plan)) {
                throw Planner.refusal(
                        "it may write through code that the relay can't follow",
                        "Call the function that writes directly, by a name that no built-in has.");
            }
        }
        planned = plan.usesPath() || !temporaries.isEmpty() ? null : new Planned(catalog, plan);
        return plan;
    }

    /** Whether it would stay on the lead, though the classifier sees a way for it to write. */
    private boolean missesWrite(WritePlan plan) {
        return plan.kind() == WritePlan.Kind.LEAD_ONLY
                && !plan.definesTemporaryCode()
                && knowledge.current()
                && !facts.reach().written().isEmpty();
    }

    private Planner newPlanner(boolean mayHaveOwnTypes) {
        return new Planner(servers.heededBy(lead, sql, reading), reading.rules(), mayHaveOwnTypes);
    }
}
