package sqlrelay.daemons.classify.mysql;

import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.daemons.classify.Effect;

/** Reads what follows SET. */
final class Assignments {
    private static final List<String> CHARACTER_SETS = List.of(
            "character_set_client", "character_set_connection", "character_set_results", "collation_connection");
    private static final Set<String> GLOBAL_SCOPES = Words.of("global persist persist_only");
    private static final Set<String> TRANSACTION_VARIABLES =
            Words.of("tx_isolation tx_read_only transaction_isolation transaction_read_only");

    private final Code code;
    private final Set<String> localVariables;
    private final ServerVersion server;
    /** A scope's keyword holds for the assignments after it too. */
    private boolean global;

    Assignments(Code code, Set<String> localVariables, ServerVersion server) {
        this.code = code;
        this.localVariables = localVariables;
        this.server = server;
    }

    void read(Tokens tokens, Consumer<Tokens> expression) {
        do {
            boolean startsGlobal = GLOBAL_SCOPES.contains(tokens.word());
            boolean scoped = tokens.takeKeyword("session", "local", "global", "persist", "persist_only");
            if (scoped) {
                global = startsGlobal;
            }
            if (global) {
                code.evadeReadOnly();
            }
            if (tokens.takeKeyword("transaction")) {
                readTransaction(tokens, scoped);
            } else if (tokens.takeKeyword("role")) {
                set("role");
                return;
            } else if (tokens.take("default", "role")) {
                return;
            } else if (tokens.takeKeyword("authorization", "resource")) {
                code.opaque("SET of the session's user or resource group");
                return;
            } else {
                Tokens assignment = tokens.takeUntil(",");
                readTarget(assignment, scoped);
                expression.accept(assignment);
            }
        } while (tokens.take(","));
    }

    private void readTransaction(Tokens tokens, boolean scoped) {
        if (!scoped) {
            code.add(Effect.NEXT_TRANSACTION);
            if (code.isStored()) {
                code.evadeReadOnly();
            }
        }
        for (; !tokens.atEnd(); tokens.advance()) {
            if (scoped && !global && (tokens.is("isolation") || tokens.is("only") || tokens.is("write"))) {
                set(server.transactionPrefix() + (tokens.is("isolation") ? "isolation" : "read_only"));
            }
        }
    }

    private void readTarget(Tokens tokens, boolean scoped) {
        if (tokens.take("@", "@")) {
            List<String> path = tokens.takePath();
            String name = Name.fold(path.get(path.size() - 1));
            if (path.size() == 1 && TRANSACTION_VARIABLES.contains(name)) {
                code.add(Effect.NEXT_TRANSACTION);
            }
            if (GLOBAL_SCOPES.contains(Name.fold(path.get(0)))) {
                code.evadeReadOnly();
            } else {
                set(name);
            }
        } else if (tokens.take("@")) {
            boolean isLiteral = tokens.kind() != TokenKind.WORD;
            QueryScanner.assign(tokens.takeVariable(), isLiteral, code);
        } else if (!localVariables.contains(tokens.word())
                && (tokens.takeAny("names", "charset")
                        || tokens.take("character", "set")
                        || tokens.take("char", "set"))) {
            CHARACTER_SETS.forEach(this::set);
        } else if (tokens.isIdentifier() && !tokens.take("password")) {
            // With a dot it is a field of a row, or of a key cache, which is global.
            List<String> path = tokens.takePath();
            String name = Name.fold(path.get(0));
            if (path.size() == 1 && !global && (scoped || !localVariables.contains(name))) {
                set(name);
            }
        }
    }

    private void set(String name) {
        if (name.equals("last_insert_id") || name.equals("identity")) {
            code.add(Effect.SETS_INSERT_ID);
            return;
        }
        code.add(Effect.SETS);
        code.settings.add(name);
        if (Words.UNREPEATABLE_SETTINGS.contains(name)) {
            code.opaque("SET " + name);
        }
    }
}
