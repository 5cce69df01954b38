package sqlrelay.federation.write;

import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.calcite.rel.RelNode;
import sqlrelay.federation.algebra.Aggregation;
import sqlrelay.federation.algebra.Dialect;
import sqlrelay.federation.algebra.Locality;
import sqlrelay.federation.algebra.Operation;
import sqlrelay.federation.algebra.Scan;
import sqlrelay.federation.algebra.Site;
import sqlrelay.federation.sql.Template.Form;
import sqlrelay.federation.value.Type;
import sqlrelay.federation.write.Block.Term;

/** Writes for a source only what means there what it means on PostgreSQL. */
record SourceTarget(Site site, Supplier<Locality> locality) implements Target {
    @Override
    public Dialect dialect() {
        return site.dialect();
    }

    @Override
    public String table(RelNode leaf) {
        Unwritable.unless(leaf instanceof Scan scan && scan.table().site().equals(site));
        return ((Scan) leaf).table().sql();
    }

    @Override
    public String quote(String name) {
        return site.database().quote(name);
    }

    @Override
    public String key(Term term, Form form) {
        if (form == Form.ORDER && term.type().isString()) {
            Unwritable.unless(
                    dialect() == Dialect.POSTGRES
                            ? site.sharesLocality() || !term.type().collation().isEmpty()
                            : locality.get().sortsBytewise(term.type()));
        }
        return dialect().bytewise(term.sql(), term.type(), form).orElseThrow(Unwritable::new);
    }

    @Override
    public Optional<String> indirect(Operation operation, List<Term> operands, Type result) {
        Unwritable.unless(operation.forms().containsKey(dialect()) && isAllowed(operation));
        if (!operation.is(Operation.Trait.TYPELESS)) {
            // MySQL refuses to mix texts of different collations.
            Unwritable.unless(
                    result.isString()
                            ? dialect() == Dialect.POSTGRES || operands.size() == 1
                            : result.is(Type.Kind.BOOL) || dialect().computesWith(result));
            operands.forEach(operand -> Unwritable.unless(dialect().computesWith(operand.type())));
        }
        return Optional.empty();
    }

    @Override
    public String aggregate(Aggregation function, List<Term> arguments, boolean isDistinct, String over) {
        String distinct = isDistinct ? "DISTINCT " : "";
        boolean isPostgres = dialect() == Dialect.POSTGRES;
        String template =
                switch (function.method()) {
                    case COUNT -> arguments.isEmpty() ? "COUNT(*)" : isDistinct ? "COUNT(DISTINCT {=0})" : "COUNT({0})";
                    case SUM -> {
                        Type type = arguments.get(0).type();
                        Unwritable.unless(dialect().computesWith(type));
                        // Some databases add integers up in their own width.
                        boolean widens = dialect() == Dialect.STANDARD && type.isInteger();
                        Unwritable.unless(!widens || !type.is(Type.Kind.INT8));
                        yield "SUM(" + distinct + (widens ? "CAST({0} AS DECIMAL(18,0)))" : "{0})");
                    }
                    case MIN, MAX -> {
                        Unwritable.unless(isPostgres || !arguments.get(0).type().isString());
                        yield function.method() + "({<0})";
                    }
                    case BOOL_AND, BOOL_OR -> {
                        Unwritable.unless(isPostgres);
                        yield function.method() + "({0})";
                    }
                    case WINDOW, SERVER -> {
                        Unwritable.unless(isPostgres && isAllowed(function.call()));
                        yield function.call().postgres();
                    }
                };
        if (isDistinct) {
            Unwritable.unless(dialect().sortsBy(arguments.get(0).type()));
        }
        return fill(template, arguments) + over;
    }

    private boolean isAllowed(Operation operation) {
        return (operation.home() == Type.ANY_SOURCE || operation.home() == site.source())
                && (site.sharesLocality() || !operation.is(Operation.Trait.LOCAL));
    }
}
