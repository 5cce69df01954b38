package sqlrelay.daemons.endpoints.plan;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import sqlrelay.core.Value;
import sqlrelay.core.ValueType;
import sqlrelay.daemons.database.Database;
import sqlrelay.daemons.endpoints.Refusal;
import sqlrelay.daemons.endpoints.plan.Field.Trait;
import sqlrelay.daemons.endpoints.plan.TablePlan.Named;

/** Turns a POST's fields, special values included, into an INSERT or the start of an UPDATE. */
record Assignments(List<Named> allowed, Shape shape, Database database) {
    private enum Special {
        NONE,
        NULL,
        INCREMENT,
        DECREMENT,
        AUTO_INCREMENT,
        TIME
    }

    Sql insert(Map<String, Input> body) {
        Map<Named, Input> fields = fields(body);
        for (String part : shape.primaryKey()) {
            boolean isSupplied = fields.keySet().stream()
                            .anyMatch(named -> named.field().name().equalsIgnoreCase(part))
                    || shape.fields().stream()
                            .anyMatch(field -> field.name().equalsIgnoreCase(part)
                                    && (field.is(Trait.AUTO_INCREMENT) || field.is(Trait.HAS_DEFAULT)));
            if (!isSupplied) {
                throw Refusal.byCatalog(403, "An insert needs the key's field " + Refusal.quoted(part) + ".");
            }
        }
        fields.entrySet()
                .removeIf(entry -> special(entry.getKey().field(), entry.getValue()) == Special.AUTO_INCREMENT
                        && entry.getKey().field().is(Trait.AUTO_INCREMENT));
        Sql sql = new Sql(database, "INSERT INTO " + shape.sql());
        if (fields.isEmpty()) {
            return sql.add(database == Database.MYSQL ? " () VALUES ()" : " DEFAULT VALUES");
        }
        sql.add(fields.keySet().stream()
                .map(named -> database.quote(named.field().name()))
                .collect(Collectors.joining(", ", " (", ") VALUES (")));
        String joint = "";
        for (Map.Entry<Named, Input> field : fields.entrySet()) {
            assign(sql.add(joint), field.getKey(), field.getValue(), false);
            joint = ", ";
        }
        return sql.add(")");
    }

    Sql update(Map<String, Input> body) {
        Sql sql = new Sql(database, "UPDATE " + shape.sql());
        String joint = " SET ";
        for (Map.Entry<Named, Input> field : fields(body).entrySet()) {
            sql.add(joint).add(database.quote(field.getKey().field().name())).add(" = ");
            assign(sql, field.getKey(), field.getValue(), true);
            joint = ", ";
        }
        return sql;
    }

    /** In the file's order, so that the statement's text does not depend on the request's. */
    private Map<Named, Input> fields(Map<String, Input> body) {
        if (body.isEmpty()) {
            throw new Refusal(400, "The body has no fields.");
        }
        for (String name : body.keySet()) {
            if (allowed.stream().noneMatch(named -> named.name().equals(name))) {
                throw Refusal.byCatalog(400, "Field " + Refusal.quoted(name) + " is not one that this URL may set.");
            }
        }
        Map<Named, Input> fields = new LinkedHashMap<>();
        for (Named named : allowed) {
            Input input = body.get(named.name());
            if (input != null) {
                fields.put(named, input);
            }
        }
        return fields;
    }

    private void assign(Sql sql, Named named, Input input, boolean isUpdate) {
        Field field = named.field();
        Special special = special(field, input);
        if (special == Special.INCREMENT || special == Special.DECREMENT) {
            if (!isUpdate || !field.type().isNumber()) {
                throw refuse(named, "takes @++ and @-- only as a number in an update");
            }
            sql.leaveUnchecked(named.name());
            step(sql, field, special == Special.INCREMENT);
            return;
        }
        if (special == Special.AUTO_INCREMENT) {
            throw refuse(named, "takes @autoinc only as an auto-increment column in an insert");
        }
        Input meant = special == Special.NULL ? Input.of(null) : special == Special.TIME ? now(field) : input;
        Value value = sql.check(field, meant, "Field", named.name());
        sql.store(field, value);
        if (field.is(Trait.UNIX_TIME) && value.bytes() != null) {
            // MySQL goes through its time zone's clock, where one hour of each year comes twice.
            Sql test = new Sql(database, "SELECT 1 FROM DUAL WHERE UNIX_TIMESTAMP(");
            sql.guard(named.name(), test.bind(field, value).add(") = ").bind(value));
        }
    }

    private void step(Sql sql, Field field, boolean isUp) {
        String column = database.quote(field.name());
        String next = column + (isUp ? " + 1" : " - 1");
        // SQLite would go on in floating point. The absolute value of the least integer is its one overflow error.
        sql.add(
                database == Database.SQLITE && field.isWhole()
                        ? "CASE %s WHEN %d THEN abs(%s) ELSE %s END"
                                .formatted(
                                        column,
                                        isUp ? Long.MAX_VALUE : Long.MIN_VALUE,
                                        (isUp ? "~" : "") + column,
                                        next)
                        : next);
    }

    private static Input now(Field field) {
        Instant now = Instant.now().truncatedTo(ChronoUnit.SECONDS);
        return Input.of(
                field.type() == ValueType.TIMESTAMP_WITH_ZONE ? now.toString() : Long.toString(now.getEpochSecond()));
    }

    private static Special special(Field field, Input input) {
        byte[] bytes = input.bytes();
        boolean isLiteral =
                switch (field.type()) {
                    case TEXT, BINARY, DATE, TIME -> true;
                    case TIMESTAMP -> !field.is(Trait.UNIX_TIME);
                    default -> false;
                };
        if (isLiteral || bytes == null || bytes.length == 0 || bytes[0] != '@') {
            return Special.NONE;
        }
        return switch (new String(bytes, ISO_8859_1)) {
            case "@null" -> Special.NULL;
            case "@++" -> Special.INCREMENT;
            // The same, from a form that did not escape its plus signs.
            case "@  " -> field.type().isNumber() ? Special.INCREMENT : Special.NONE;
            case "@--" -> Special.DECREMENT;
            case "@autoinc" -> Special.AUTO_INCREMENT;
            case "@time" -> Special.TIME;
            default -> Special.NONE;
        };
    }

    private static Refusal refuse(Named named, String why) {
        return Refusal.byCatalog(400, "Field " + Refusal.quoted(named.name()) + " " + why + ".");
    }
}
