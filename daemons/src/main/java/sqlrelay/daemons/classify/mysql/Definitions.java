package sqlrelay.daemons.classify.mysql;

import java.util.List;
import java.util.function.Consumer;
import sqlrelay.daemons.classify.Effect;

/** Reads DDL. What it defines runs only later, and DDL commits, so the catalog will have it by then. */
final class Definitions {
    private Definitions() {}

    /** The cursor stands after the verb. */
    static void read(String verb, Tokens tokens, Code code, Consumer<Tokens> query) {
        tokens.take("or", "replace");
        if (verb.equals("drop") && tokens.is("prepare")) {
            code.add(Effect.NAMES_STATEMENTS);
            return;
        }
        boolean temporary = tokens.take("temporary");
        boolean creates = verb.equals("create");
        code.add(temporary ? Effect.TEMPORARY_OBJECTS : Effect.CHANGES_CATALOG);
        if (tokens.takeAny("database", "schema")) {
            if (verb.equals("drop")) {
                code.add(Effect.CHANGES_DATABASE);
            }
        } else if (tokens.takeAny("table", "tables")) {
            if (creates) {
                readTable(tokens, code, temporary, query);
            } else if (!code.isStored()) {
                code.add(Effect.TEMPORARY_OBJECTS); // It acts on a temporary table of that name, if there is one.
            }
        }
    }

    static void takeCondition(Tokens tokens) {
        if (tokens.take("if")) {
            tokens.take("not");
            tokens.take("exists");
        }
    }

    private static boolean startsQuery(Tokens tokens) {
        return tokens.is("select")
                || (tokens.is("with") && !List.of("system", "parser").contains(tokens.peek()));
    }

    private static void readTable(Tokens tokens, Code code, boolean temporary, Consumer<Tokens> query) {
        takeCondition(tokens);
        code.localNames.add(tokens.takeName().name());
        // The columns come first. Of their defaults, only a temporary table's never reach the catalog.
        while (!tokens.atEnd() && !startsQuery(tokens)) {
            if (temporary && (tokens.is("nextval") || tokens.take("next", "value"))) {
                code.opaque("a sequence");
            }
            tokens.advance();
        }
        if (!tokens.atEnd()) {
            code.add(Effect.SETS_INSERT_ID);
            query.accept(tokens);
        }
    }
}
