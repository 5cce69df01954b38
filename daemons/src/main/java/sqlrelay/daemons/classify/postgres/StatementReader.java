package sqlrelay.daemons.classify.postgres;

import java.util.List;
import sqlrelay.daemons.classify.Effect;
import sqlrelay.daemons.classify.Facts.Verb;

/** Reads one SQL statement, by its first word. */
final class StatementReader {
    private final Tokens tokens;
    private final Code code;
    private Context context;

    private StatementReader(Tokens tokens, Context context) {
        this.tokens = tokens;
        this.code = context.code();
        this.context = context;
    }

    static Verb read(Tokens tokens, Context context) {
        StatementReader reader = new StatementReader(tokens, context);
        boolean wrapped = false;
        while (reader.takeWrapper()) {
            wrapped = true;
            reader.code.unproven = true;
        }
        Verb verb = reader.readStatement();
        return wrapped ? Verb.OTHER : verb;
    }

    /** Passes EXPLAIN and its options. */
    static boolean takeExplain(Tokens tokens) {
        if (!tokens.take("explain")) {
            return false;
        }
        if (tokens.is("(") && tokens.ahead().isIdentifier()) {
            if (!List.of("select", "with", "values", "table").contains(tokens.peek())) {
                tokens.takeGroup();
            }
        }
        tokens.takeAny("analyze", "analyse");
        tokens.take("verbose");
        return true;
    }

    /** Whether this PREPARE makes a statement, rather than starting a two-phase commit. */
    static boolean isPrepareStatement(Tokens tokens) {
        return tokens.is("prepare")
                && List.of("as", "(").contains(tokens.ahead().peek());
    }

    /** Passes what comes before a statement inside another. */
    private boolean takeWrapper() {
        if (isPrepareStatement(tokens)) {
            visibleOnly(Effect.NAMES_STATEMENTS);
            tokens.advance();
            tokens.advance();
            QueryScanner.scanLoosely(tokens.takeGroup(), context);
            tokens.take("as");
            context = context.isHidden() ? context : context.at(Context.Place.PREPARED);
            return true;
        }
        if (tokens.take("declare")) {
            Tokens options = tokens.takeUntil("for");
            options.takeUntil("with");
            if (options.take("with", "hold")) {
                code.add(Effect.HELD_CURSORS);
            }
            tokens.advance();
            return true;
        }
        return takeExplain(tokens);
    }

    private Verb readStatement() {
        code.takenForGranted |= !context.isHidden() && (tokens.is("begin") || tokens.is("start") || tokens.is("set"));
        switch (tokens.word()) {
            case "select", "values", "table", "with", "(", "insert", "update", "delete", "merge" -> {
                code.unproven |= List.of("insert", "update", "delete", "merge").contains(tokens.word());
                QueryScanner.scan(tokens, context);
                return Verb.DATA;
            }
            case "begin", "start", "commit", "end", "rollback", "abort" -> {
                code.unproven = true;
                return readTransactionControl();
            }
            case "copy" -> {
                code.unproven = true;
                readCopy();
                return Verb.COPY;
            }
            default -> {
                if (readUtility() || !context.isHidden()) {
                    code.unproven = true;
                }
                return Verb.OTHER;
            }
        }
    }

    /** Returns false for an expression, as in PL/pgSQL's FOR, or for text that the server will reject. */
    private boolean readUtility() {
        switch (tokens.word()) {
            case "set", "reset" -> SettingChange.read(tokens).addTo(context);
            case "create", "alter" -> Definitions.read(tokens, context);
            case "drop" -> {
                code.add(Effect.TEMPORARY_OBJECTS);
                Definitions.addChange(code);
            }
            case "grant", "revoke", "comment", "security", "reassign", "import" -> Definitions.addChange(code);
            case "do" -> Bodies.readRoutine(tokens.ahead(), "plpgsql", context);
            case "call" -> QueryScanner.scan(tokens.ahead(), context);
            case "execute" -> readExecute(tokens, context);
            case "deallocate" -> visibleOnly(Effect.NAMES_STATEMENTS);
            case "listen", "unlisten" -> visibleOnly(Effect.LISTENS);
            case "notify" -> {
                code.add(Effect.NOTIFIES);
                code.evadeReadOnly();
            }
            case "close" -> code.add(Effect.HELD_CURSORS);
            case "discard" -> readDiscard();
            case "load" -> code.opaque("LOAD");
            case "truncate" -> readRelations(Use.TRUNCATE);
            case "refresh" -> readRelations(Use.REFRESH);
            case "prepare" -> code.prepareTransaction(tokens.ahead().ahead().rest());
            case "show", "fetch", "move", "lock", "savepoint", "release" -> {}
            case "vacuum", "analyze", "analyse", "cluster", "reindex", "checkpoint" -> code.evadeReadOnly();
            default -> {
                if (tokens.identifier().equals(Name.ANY)) {
                    code.opaque("a computed statement");
                }
                QueryScanner.scanLoosely(tokens, context);
                return false;
            }
        }
        return true;
    }

    static void readExecute(Tokens tokens, Context context) {
        new StatementReader(tokens, context).visibleOnly(Effect.NAMES_STATEMENTS);
        tokens.advance();
        tokens.advance();
        QueryScanner.scan(tokens.takeGroup(), context);
    }

    /** The relay follows these by reading the client's own text, which it can't do for a body. */
    private void visibleOnly(Effect... effects) {
        if (context.isHidden()) {
            code.opaque("a body that runs " + tokens.word());
        } else {
            code.effects.addAll(List.of(effects));
        }
    }

    private Verb readTransactionControl() {
        if (tokens.take("commit", "prepared")) {
            code.commitPrepared(tokens.rest());
            return Verb.OTHER;
        }
        boolean begins = tokens.is("begin") || tokens.is("start");
        tokens.advance();
        tokens.takeAny("work", "transaction");
        tokens.take("and", "no", "chain");
        return !tokens.atEnd() ? Verb.OTHER : begins ? Verb.BEGIN : Verb.END;
    }

    private void readCopy() {
        if (context.isHidden()) {
            code.evadeReadOnly(); // A body can only copy with a file or a program.
        }
        tokens.advance();
        if (tokens.is("(")) {
            QueryScanner.scan(tokens.takeGroup(), context);
            return;
        }
        tokens.take("binary");
        Name table = tokens.takeName();
        tokens.takeUntil("from", "to");
        code.mention(tokens.is("from") ? Use.INSERT : Use.READ, table, true);
        tokens.takeUntil("where");
        QueryScanner.scan(tokens, context);
    }

    private void readDiscard() {
        switch (tokens.peek()) {
            case "plans" -> {}
            case "temp", "temporary" -> code.add(Effect.TEMPORARY_OBJECTS);
            case "sequences" -> visibleOnly(Effect.DRAWS_SEQUENCES);
            default ->
                visibleOnly(
                        Effect.RESETS,
                        Effect.TEMPORARY_OBJECTS,
                        Effect.SESSION_LOCKS,
                        Effect.HELD_CURSORS,
                        Effect.LISTENS,
                        Effect.DRAWS_SEQUENCES,
                        Effect.NAMES_STATEMENTS);
        }
    }

    private void readRelations(Use use) {
        tokens.advance();
        if (tokens.take("materialized", "view")) {
            code.link(Use.DEFINE, 0);
        }
        tokens.takeAny("table", "concurrently");
        do {
            tokens.take("only");
            code.mention(use, (tokens.is("(") ? tokens.takeGroup() : tokens).takeName(), true);
            tokens.take("*");
        } while (tokens.take(","));
    }
}
