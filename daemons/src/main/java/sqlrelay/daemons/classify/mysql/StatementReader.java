package sqlrelay.daemons.classify.mysql;

import java.util.EnumSet;
import java.util.HashSet;
import java.util.Set;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.daemons.classify.Effect;
import sqlrelay.daemons.classify.Facts.Count;
import sqlrelay.daemons.classify.Facts.Verb;
import sqlrelay.daemons.classify.mysql.Code.Use;
import sqlrelay.daemons.session.Recall;

/** Reads the simple statements of one text or body, in order. {@link BlockReader} finds them. */
final class StatementReader {
    private static final Set<String> TAKEN_FOR_GRANTED = Words.of("begin start xa set");
    private static final Set<String> MODIFIERS = Words.of("low_priority delayed high_priority concurrent ignore into");
    /** Unless they name a table. MariaDB keeps its list of conditions until one is used. */
    private static final Set<String> KEEP_CONDITIONS =
            Words.of("select do set get show use begin start commit rollback savepoint release");

    private static final Set<Effect> HARMLESS_WHEN_PREPARED =
            EnumSet.of(Effect.UNKNOWN_NAMES, Effect.SETS_INSERT_ID, Effect.READS_INSERT_ID);

    final Set<String> localVariables = new HashSet<>();
    /** In a body, once a statement or a handler has given it row counts and conditions of its own. */
    private boolean ownDiagnostics;

    private final Code code;
    private final MyCatalog catalog;
    private final MyTextRules rules;
    private final boolean dynamic;

    StatementReader(Code code, MyCatalog catalog, MyTextRules rules, boolean dynamic) {
        this.code = code;
        this.catalog = catalog;
        this.rules = rules;
        this.dynamic = dynamic;
    }

    void scan(Tokens tokens) {
        scanner(tokens).scan();
    }

    /** Passes MariaDB's SET STATEMENT ... FOR, whose settings end with the statement. */
    static boolean takeTemporarySettings(Tokens tokens) {
        boolean found = false;
        while (tokens.is("set") && tokens.ahead().takeKeyword("statement")) {
            tokens.takeUntil("for");
            tokens.advance();
            found = true;
        }
        return found;
    }

    Verb read(Tokens tokens) {
        code.unproven |= takeTemporarySettings(tokens);
        Tokens start = tokens.copy();
        Verb verb = readExplained(tokens);
        noteReplaced(start);
        return verb;
    }

    /** Notes which counts and conditions the statement that starts here, and has been read, leaves of its own. */
    private void noteReplaced(Tokens tokens) {
        String verb = tokens.word();
        tokens.advance();
        boolean setsLocal =
                verb.equals("set") && !tokens.is("@") && (code.isStored() || localVariables.contains(tokens.word()));
        if (!setsLocal) {
            code.inheritance.replace(Recall.ROW_COUNT);
        }
        boolean lists = verb.equals("show") && !tokens.is("warnings") && !tokens.is("errors");
        if (lists || code.count != Count.KEPT) {
            code.inheritance.replace(Recall.FOUND_ROWS);
        }
        if (lists
                || code.isStored()
                || !KEEP_CONDITIONS.contains(verb)
                || code.mentions.stream().anyMatch(mention -> !mention.use().isCall())) {
            code.inheritance.replace(Recall.CONDITIONS);
        }
    }

    /** What follows may run after any later statement. */
    void onHandler() {
        ownDiagnostics = true;
        EnumSet.allOf(Recall.class).forEach(code.inheritance::replace);
    }

    private Verb readExplained(Tokens tokens) {
        if (takeExplain(tokens)) {
            code.unproven = true;
            readBare(tokens);
            return Verb.OTHER;
        }
        if (tokens.is("select") && code.count == Count.KEPT) {
            code.count = Count.ROWS_SENT;
        }
        Verb verb = readBare(tokens);
        ownDiagnostics |= verb == Verb.DATA && code.isStored();
        return verb;
    }

    /** Even without ANALYZE the server may run a function, to fold it. */
    private static boolean takeExplain(Tokens tokens) {
        if (!tokens.takeAny("explain", "describe", "desc", "analyze")) {
            return false;
        }
        tokens.takeUntil("select", "with", "insert", "replace", "update", "delete", "(");
        return true;
    }

    private Verb readBare(Tokens tokens) {
        switch (tokens.word()) {
            case "select", "with", "values", "table", "(", "update", "delete" -> {
                scan(tokens);
                return Verb.DATA;
            }
            case "insert", "replace" -> {
                readInsert(tokens);
                return Verb.DATA;
            }
            default -> {}
        }
        String verb = tokens.word();
        tokens.advance();
        code.unproven |= !code.isStored() || !(verb.equals("set") || verb.equals("get"));
        code.takenForGranted |= !code.isStored() && !dynamic && TAKEN_FOR_GRANTED.contains(verb);
        switch (verb) {
            case "begin", "commit", "rollback" -> {
                tokens.take("work");
                return !tokens.atEnd() ? Verb.OTHER : verb.equals("begin") ? Verb.BEGIN : Verb.END;
            }
            case "start" -> {
                return tokens.take("transaction") && tokens.atEnd() ? Verb.BEGIN : Verb.OTHER;
            }
            case "load" -> {
                return readLoad(tokens);
            }
            case "set" -> new Assignments(code, localVariables, catalog.server()).read(tokens, this::scan);
            case "call" -> {
                code.count = Count.OTHER;
                code.mention(Use.PROCEDURE, tokens.takeName());
                scanner(tokens).scanAssigning();
            }
            case "do" -> scan(tokens);
            case "show" -> readShow(tokens);
            case "get" -> readGet(tokens);
            case "use" -> code.add(Effect.CHANGES_DATABASE);
            case "kill" -> code.add(Effect.KILLS);
            case "lock", "unlock" -> {
                code.add(Effect.TABLE_LOCKS);
                if (tokens.is("instance")) {
                    code.opaque("LOCK INSTANCE");
                }
            }
            case "flush" -> {
                code.writesUnknown = true; // It may put changed privileges into effect.
                tokens.takeUntil("lock", "export");
                if (!tokens.atEnd()) {
                    code.add(Effect.TABLE_LOCKS);
                }
            }
            case "prepare" -> readPrepare(tokens);
            case "execute" -> readExecute(tokens);
            case "deallocate" -> code.add(Effect.NAMES_STATEMENTS);
            case "create", "alter", "drop", "rename" -> Definitions.read(verb, tokens, code, this::scan);
            case "grant", "revoke", "install", "uninstall" -> code.add(Effect.CHANGES_CATALOG);
            case "handler" -> code.opaque("HANDLER");
            case "xa" -> readXa(tokens);
            case "truncate" -> {
                tokens.take("table");
                code.written.add(tokens.takeName().name());
            }
            case "repair", "import" -> code.writesUnknown = true;
            case "backup" -> code.opaque("BACKUP");
            case "binlog" -> code.opaque("BINLOG");
            default -> {}
        }
        return Verb.OTHER;
    }

    private void readXa(Tokens tokens) {
        // The relay's own ends with its transaction, which holds the connection anyway.
        code.dependsOnLiterals = true;
        if (!tokens.ahead().rest().startsWith("'sqlrelay1.")) {
            code.pin("XA");
        }
        if (tokens.take("prepare")) {
            code.prepareTransaction(tokens.rest());
        } else if (tokens.take("commit")) {
            String id = tokens.takeUntil("one").rest();
            if (tokens.atEnd()) {
                code.commitPrepared(id);
            }
        }
    }

    private void readInsert(Tokens tokens) {
        boolean replaces = tokens.is("replace");
        do {
            tokens.advance();
        } while (MODIFIERS.contains(tokens.word()));
        Name table = insertInto(tokens, replaces);
        if (scanner(tokens).scanUpserting()) {
            code.mention(Use.UPDATE, table);
        }
    }

    private Name insertInto(Tokens tokens, boolean replaces) {
        Name table = tokens.takeName();
        code.unproven = true;
        code.add(Effect.SETS_INSERT_ID);
        code.mention(Use.INSERT, table);
        if (replaces) {
            code.mention(Use.DELETE, table);
        }
        return table;
    }

    private Verb readLoad(Tokens tokens) {
        if (!tokens.takeAny("data", "xml")) {
            return Verb.OTHER;
        }
        tokens.takeUntil("local", "infile");
        if (tokens.is("local")) {
            code.add(Effect.LOCAL_FILE);
        }
        tokens.takeUntil("replace", "into");
        boolean replaces = tokens.take("replace");
        tokens.take("into", "table");
        insertInto(tokens, replaces);
        if (tokens.take("character", "set")) {
            tokens.advance();
        }
        scanner(tokens).scanAssigning();
        return Verb.COPY;
    }

    private void readGet(Tokens tokens) {
        for (Tokens items = tokens.copy(); !items.atEnd(); items.advance()) {
            if (items.is("condition") || (items.is("=") && items.peek().equals("number"))) {
                code.ask(Recall.CONDITIONS, ownDiagnostics);
            } else if (items.is("=") && items.peek().equals("row_count")) {
                code.ask(Recall.ROW_COUNT, ownDiagnostics);
            }
        }
        scanner(tokens).scanAssigning();
    }

    private void readShow(Tokens tokens) {
        if (tokens.is("warnings") || tokens.is("errors") || tokens.is("count")) {
            code.ask(Recall.CONDITIONS, false);
        }
        tokens.takeUntil("where");
        scan(tokens);
    }

    /** What it leaves would come only at EXECUTE, whose text doesn't tell. */
    private void readPrepare(Tokens tokens) {
        code.add(Effect.NAMES_STATEMENTS);
        tokens.takeUntil("from");
        tokens.advance();
        Code prepared = new Code("");
        if (code.isStored() || !readDynamic(tokens, prepared)) {
            onUnseenText();
            return;
        }
        Code all = catalog.follow(prepared);
        all.effects.stream()
                .filter(effect -> effect == Effect.UNKNOWN_NAMES || effect == Effect.KILLS)
                .forEach(code::add);
        if (!HARMLESS_WHEN_PREPARED.containsAll(all.effects)) {
            code.opaque("PREPARE of a statement with effects on the session");
        }
    }

    private void readExecute(Tokens tokens) {
        code.count = Count.OTHER;
        if (tokens.is("immediate") && !tokens.ahead().atEnd()) {
            tokens.advance();
            Tokens text = tokens.takeUntil("using");
            scanner(tokens).scanAssigning(); // Its values are there before it runs.
            if (!readDynamic(text, code)) {
                onUnseenText();
            }
        } else {
            code.add(Effect.NAMES_STATEMENTS);
            code.add(Effect.SETS_INSERT_ID);
            code.add(Effect.READS_INSERT_ID);
            code.writesUnknown = true;
            scanner(tokens).scanAssigning();
        }
    }

    private void onUnseenText() {
        code.runsUnseenText = true;
        code.opaque("dynamic SQL");
    }

    /** Reads the text if it is one plain literal. */
    private boolean readDynamic(Tokens tokens, Code into) {
        code.dependsOnLiterals = true;
        if (dynamic
                || tokens.kind() != TokenKind.STRING
                || Character.isLetter(tokens.text().charAt(0))) {
            return false;
        }
        String sql = PlainText.of(tokens.string(), rules, catalog.server());
        new BlockReader(into, catalog, rules, true).read(sql);
        return tokens.ahead().atEnd();
    }

    private QueryScanner scanner(Tokens tokens) {
        return new QueryScanner(tokens, code, ownDiagnostics);
    }
}
