package sqlrelay.daemons.classify.postgres;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import sqlrelay.core.sql.Unquote;
import sqlrelay.daemons.classify.Effect;

/**
 * A SET, RESET or set_config.
 *
 * @param names the settings' real names; for a reset, none means all
 * @param local whether it ends with its transaction
 */
record SettingChange(List<String> names, boolean reset, boolean local) {
    private static final Set<String> PER_TRANSACTION =
            Set.of("transaction_isolation", "transaction_read_only", "transaction_deferrable");
    private static final Set<String> AFTER_PLAIN_NAME = Set.of(".", "=", "to", "from");
    private static final SettingChange NONE = new SettingChange(List.of(), false, true);

    static SettingChange of(String name, boolean local) {
        return of(name, false, local);
    }

    private static SettingChange of(String name, boolean reset, boolean local) {
        String folded = Unquote.lowerCase(name);
        return new SettingChange(List.of(folded), reset, local || PER_TRANSACTION.contains(folded));
    }

    /** Reads a statement from its first word, SET or RESET. */
    static SettingChange read(Tokens tokens) {
        if (tokens.take("reset")) {
            if (tokens.take("all")) {
                return new SettingChange(List.of(), true, false);
            }
            return tokens.take("transaction", "isolation") ? NONE : of(takeName(tokens), true, false);
        }
        tokens.advance();
        boolean local = takeKeyword(tokens, "local");
        if (!tokens.peek().equals("authorization") && !tokens.peek().equals("characteristics")) {
            takeKeyword(tokens, "session");
        }
        if (takeKeyword(tokens, "transaction") || takeKeyword(tokens, "constraints")) {
            return NONE;
        }
        if (tokens.take("session", "characteristics")) {
            return new SettingChange(characteristics(tokens), false, local);
        }
        boolean timeZone = tokens.is("time");
        String name = takeName(tokens);
        boolean reset = (timeZone && tokens.is("local")) || (name.equals("client_encoding") && tokens.atEnd());
        tokens.takeAny("=", "to");
        return of(name, reset || tokens.is("default"), local);
    }

    void addTo(Context context) {
        Code code = context.code();
        code.unproven = true;
        code.maySetLocally |= local;
        if (context.isHidden()
                && names.stream().anyMatch(name -> name.equals("transaction_read_only") || name.contains(Name.ANY))) {
            code.evadeReadOnly();
        }
        if (names.contains("seed")) {
            code.opaque("a seed for random numbers");
        } else if (names.contains("temp_buffers")) {
            code.opaque("a change of temp_buffers"); // No connection that has used a temporary table would take it.
        } else if (local) {
            // It leaves nothing behind, but a router's other members need it for the rest of the transaction.
            names.stream()
                    .filter(name -> !name.contains(Name.ANY) && !PER_TRANSACTION.contains(name))
                    .forEach(code.settings::add);
        } else if (names.stream().anyMatch(name -> name.contains(Name.ANY))) {
            code.opaque("SET of a computed name");
        } else if (reset && context.isHidden()) {
            code.opaque("RESET inside a body");
        } else {
            code.add(reset ? Effect.RESETS : Effect.SETS);
            code.settings.addAll(names);
        }
    }

    private static String takeName(Tokens tokens) {
        if (tokens.take("time", "zone")) {
            return "timezone";
        }
        if (tokens.take("session", "authorization")) {
            return "session_authorization";
        }
        if (tokens.take("xml", "option")) {
            return "xmloption";
        }
        if (takeKeyword(tokens, "names")) {
            return "client_encoding";
        }
        return takeKeyword(tokens, "schema") ? "search_path" : String.join(".", tokens.takePath());
    }

    /** Passes a word unless it begins a setting's name, as in {@code SET local.region = 1}. */
    private static boolean takeKeyword(Tokens tokens, String keyword) {
        return tokens.is(keyword) && !AFTER_PLAIN_NAME.contains(tokens.peek()) && tokens.take(keyword);
    }

    private static List<String> characteristics(Tokens tokens) {
        List<String> names = new ArrayList<>();
        for (; !tokens.atEnd(); tokens.advance()) {
            if (tokens.is("isolation")) {
                names.add("default_transaction_isolation");
            } else if (tokens.is("only") || tokens.is("write")) {
                names.add("default_transaction_read_only");
            } else if (tokens.is("deferrable")) {
                names.add("default_transaction_deferrable");
            }
        }
        return names;
    }
}
