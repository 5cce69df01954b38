package sqlrelay.daemons.classify.postgres;

import java.util.Set;
import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.classify.Effect;

/**
 * Reads CREATE and ALTER. What they define can run in the same transaction, before the catalog's facts can show it, so
 * its effects count as the statement's own.
 */
final class Definitions {
    private static final Set<String> SEQUENCE_COLUMNS =
            Keywords.words("serial serial2 serial4 serial8 smallserial bigserial identity");

    private Definitions() {}

    static void read(Tokens tokens, Context outer) {
        boolean creates = tokens.is("create");
        tokens.advance();
        tokens.take("or", "replace");
        boolean temporary = takeTemporary(tokens);
        tokens.takeAny("unlogged", "constraint", "recursive", "materialized", "foreign", "unique");
        String kind = tokens.word();
        tokens.advance();
        if (!tokens.take("if", "not", "exists")) {
            tokens.take("if", "exists");
        }
        tokens.take("only");
        temporary |= tokens.identifier().startsWith("pg_temp");
        if (creates) {
            addCreation(temporary, outer.code());
        } else {
            addChange(outer.code());
        }

        Context context = new Context(new Code(), Context.Place.BODY, outer.depth());
        Name owner = owner(kind, creates, tokens.copy());
        Tokens execute = creates && kind.equals("table") ? executeIn(tokens.copy()) : null;
        if (execute != null) {
            StatementReader.readExecute(execute, outer);
        } else {
            readDefinition(kind, creates, tokens, context);
        }
        outer.code().addAll(context.code());
        if (temporary || owner != null) {
            outer.code().attachments.add(new Code.Attachment(temporary ? null : owner, context.code()));
        }
    }

    /** The EXECUTE of a CREATE TABLE AS, if it has one. */
    static @Nullable Tokens executeIn(Tokens tokens) {
        tokens.takeUntil("as");
        return tokens.take("as") && tokens.is("execute") ? tokens : null;
    }

    static boolean takeTemporary(Tokens tokens) {
        if (tokens.peek().equals("temp") || tokens.peek().equals("temporary")) {
            tokens.takeAny("global", "local");
        }
        // SELECT INTO temp FROM t makes a permanent table of that name.
        return (tokens.is("temp") || tokens.is("temporary"))
                && (tokens.peek().equals("table") || tokens.ahead().isName())
                && tokens.takeAny("temp", "temporary");
    }

    /** Any new object may be temporary, since a search path can start with pg_temp. */
    static void addCreation(boolean temporary, Code code) {
        code.add(Effect.TEMPORARY_OBJECTS);
        code.link(Use.DEFINE, 0);
        code.unproven = true;
        if (!temporary) {
            addChange(code);
        }
    }

    static void addChange(Code code) {
        code.add(Effect.CHANGES_CATALOG);
        code.link(Use.DEFINE, 0);
    }

    private static @Nullable Name owner(String kind, boolean creates, Tokens tokens) {
        if (kind.equals("trigger") || kind.equals("policy") || kind.equals("rule")) {
            tokens.takeUntil(kind.equals("rule") ? "to" : "on");
            return tokens.ahead().takeName();
        }
        return !creates && kind.equals("table") ? tokens.takeName() : null;
    }

    private static void readDefinition(String kind, boolean creates, Tokens tokens, Context context) {
        Code code = context.code();
        if (tokens.isName()) {
            tokens.takeName();
        }
        switch (kind) {
            case "function", "procedure" -> {
                if (creates) {
                    Bodies.readRoutine(tokens.copy(), "sql", context);
                }
            }
            case "operator", "aggregate" -> {
                for (Tokens rest = tokens.copy(); !rest.atEnd(); rest.advance()) {
                    code.mention(Use.CALL, Name.bare(rest.identifier()), false);
                }
            }
            case "table" -> {
                // Adding such a column fills the rows that are there.
                for (Tokens rest = tokens.copy(); !creates && !rest.atEnd(); rest.advance()) {
                    if (SEQUENCE_COLUMNS.contains(rest.word())) {
                        code.add(Effect.DRAWS_UNNAMED_SEQUENCES);
                    }
                }
            }
            default -> {}
        }
        QueryScanner.scanLoosely(tokens, context);
    }
}
