package sqlrelay.daemons.route.postgres;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.frontend.postgres.neutral.BinaryForm;
import sqlrelay.daemons.pgwire.PgType;
import sqlrelay.daemons.route.ObjectIds;
import sqlrelay.daemons.route.Outcome;
import sqlrelay.daemons.session.Row;

/** The binary forms of one client's types. A member's catalog tells which are arrays, enums or otherwise sent as text. */
final class ResultTypes {
    /** Rows of a type, its element type or else itself, what that is a domain of or else itself, and whether it is text. */
    private static final String QUERY = """
            SELECT t.oid, e.oid, b.oid, b.typsend::pg_catalog.oid IN
                ('pg_catalog.enum_send'::pg_catalog.regproc, 'pg_catalog.textsend'::pg_catalog.regproc)
            FROM pg_catalog.pg_type t
            JOIN pg_catalog.pg_type e ON e.oid = CASE
                WHEN t.typsend = 'pg_catalog.array_send'::pg_catalog.regproc THEN t.typelem ELSE t.oid END
            JOIN pg_catalog.pg_type b ON b.oid = CASE WHEN e.typtype = 'd' THEN e.typbasetype ELSE e.oid END
            WHERE t.oid IN (""";

    private final Map<Integer, BinaryForm> learned = new HashMap<>();

    @Nullable
    BinaryForm formOf(int oid) {
        BinaryForm builtIn = BinaryForm.of(PgType.find(oid));
        return builtIn == null ? learned.get(oid) : builtIn;
    }

    /** Looks up those of these types that it doesn't know, and then gives the outcome back unless that fails. */
    CompletableFuture<Outcome> learn(List<Integer> oids, PgLeg leg, Outcome soFar) {
        ObjectIds ids = leg.objectIds();
        String unknown = oids.stream()
                .filter(oid -> formOf(oid) == null)
                .map(oid -> Integer.toUnsignedString(ids.toMember(oid)))
                .collect(Collectors.joining(", "));
        if (unknown.isEmpty()) {
            return CompletableFuture.completedFuture(soFar);
        }
        return leg.query(QUERY + unknown + ")").thenApply(found -> {
            found.rows().forEach(row -> keep(row, ids));
            return found.failed() ? found : soFar;
        });
    }

    private void keep(Row row, ObjectIds ids) {
        int type = ids.toClient(oid(row, 0));
        int element = ids.toClient(oid(row, 1));
        BinaryForm form = "t".equals(row.text(3)) ? BinaryForm.TEXT : BinaryForm.of(PgType.find(oid(row, 2)));
        if (form != null) {
            learned.put(type, type == element ? form : form.inArray(element));
        }
    }

    private static int oid(Row row, int column) {
        return Integer.parseUnsignedInt(requireNonNull(row.text(column)));
    }
}
