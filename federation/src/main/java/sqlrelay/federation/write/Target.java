package sqlrelay.federation.write;

import java.util.List;
import java.util.Optional;
import org.apache.calcite.rel.RelNode;
import sqlrelay.federation.algebra.Aggregation;
import sqlrelay.federation.algebra.Dialect;
import sqlrelay.federation.algebra.Operation;
import sqlrelay.federation.sql.Template;
import sqlrelay.federation.sql.Template.Form;
import sqlrelay.federation.value.Type;
import sqlrelay.federation.write.Block.Term;

/** What differs between writing for a source and for the engine. */
interface Target {
    Dialect dialect();

    /** The table that a scan or a remote query is read from. */
    String table(RelNode leaf);

    /** A form of the value that compares or sorts as it does on PostgreSQL. */
    String key(Term term, Form form);

    /** Checks an operation; if it has no form here, gives the SQL that computes it some other way. */
    Optional<String> indirect(Operation operation, List<Term> operands, Type result);

    /**
     * A call of an aggregate.
     *
     * @param over the OVER clause, or empty
     */
    String aggregate(Aggregation function, List<Term> arguments, boolean isDistinct, String over);

    /** A column's name in a scan's table. */
    String quote(String name);

    default String fill(String template, List<Term> operands) {
        return Template.fill(
                template,
                (index, form) -> form == Form.VALUE ? operands.get(index).sql() : key(operands.get(index), form));
    }
}
