package sqlrelay.daemons.route.postgres;

import io.netty.buffer.ByteBuf;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import sqlrelay.daemons.backend.postgres.state.ClientStatements;
import sqlrelay.daemons.net.Transport;
import sqlrelay.daemons.pgwire.PgProtocol;
import sqlrelay.daemons.pgwire.PgWriter;
import sqlrelay.daemons.route.Outcome;
import sqlrelay.daemons.route.Text;

/** A policy's own statements that one member has prepared. They are forgotten whenever the client's are. */
final class KeptQueries {
    private static final int MOST = 64;

    private final PgLeg leg;
    private final Map<String, Prepared> bySql = new LinkedHashMap<>(4, 0.75f, true);

    KeptQueries(PgLeg leg) {
        this.leg = leg;
    }

    CompletableFuture<Outcome> run(String sql, List<String> values) {
        Prepared statement = statementFor(sql);
        ByteBuf out = Transport.ALLOCATOR.ioBuffer();
        if (leg.prepared.put(statement.name, statement) != statement) {
            PgWriter.close(out, PgProtocol.STATEMENT, statement.name);
            PgWriter.parse(out, statement.name, sql, List.of());
        }
        int bind = PgWriter.begin(out, PgProtocol.BIND);
        PgWriter.string(out, "");
        PgWriter.string(out, statement.name);
        out.writeShort(0).writeShort(values.size());
        values.forEach(value -> PgWriter.value(out, value));
        PgWriter.end(out.writeShort(0), bind);
        PgWriter.execute(out, "");
        PgWriter.close(out, PgProtocol.PORTAL, "");
        PgWriter.empty(out, PgProtocol.SYNC);
        Collected answer = new Collected(leg);
        CompletableFuture<Outcome> checked = answer.future().thenApply(outcome -> {
            if (outcome.failed()) {
                leg.prepared.remove(statement.name, statement); // It may be its Parse that failed.
            }
            return outcome;
        });
        leg.ask(out, answer);
        return checked;
    }

    /** Past the limit, it takes the name of the one that has rested longest. */
    private Prepared statementFor(String sql) {
        Prepared statement = bySql.get(sql);
        if (statement == null) {
            String name = bySql.size() < MOST
                    ? ClientStatements.HIDDEN_PREFIX + bySql.size()
                    : bySql.remove(bySql.keySet().iterator().next()).name;
            statement = new Prepared(name, Text.whole(sql), List.of());
            bySql.put(sql, statement);
        }
        return statement;
    }
}
