package sqlrelay.daemons.classify.postgres;

import java.util.Set;
import java.util.function.IntFunction;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.core.sql.Unquote;
import sqlrelay.daemons.classify.Effect;

/** What PostgreSQL's own functions do to a session, which the catalog doesn't say. */
final class BuiltIns {
    private static final Set<String> SESSION_LOCKS = Keywords.words("""
            pg_advisory_lock pg_advisory_lock_shared pg_try_advisory_lock pg_try_advisory_lock_shared
            pg_advisory_unlock pg_advisory_unlock_shared pg_advisory_unlock_all""");

    /** They keep state in the server process, or run queries that their arguments don't spell out. */
    private static final Set<String> OPAQUE = Keywords.words("""
            setseed pg_backup_start pg_start_backup pg_replication_origin_session_setup
            pg_create_logical_replication_slot pg_create_physical_replication_slot pg_copy_logical_replication_slot
            pg_copy_physical_replication_slot table_to_xml table_to_xml_and_xmlschema schema_to_xml
            schema_to_xml_and_xmlschema database_to_xml database_to_xml_and_xmlschema""");

    /** Marked as unsafe for parallel workers, yet the same on any connection. */
    private static final Set<String> SAME_EVERYWHERE = Keywords.words("age current_schema pg_get_viewdef pg_config");

    /** Marked as stable and safe, yet they see the connection or its read-only flag. */
    private static final Set<String> SEE_CONNECTION = Keywords.words("pg_show_all_settings pg_is_other_temp_schema");

    private static final Set<String> TRUE = Keywords.words("true t on yes y 1");
    private static final Set<String> FALSE = Keywords.words("false f off no n 0");

    private BuiltIns() {}

    /** Whether a call only reads, and answers alike on every connection. */
    static boolean isPure(String name, boolean isVolatile, boolean parallelSafe) {
        return !isVolatile && (parallelSafe || SAME_EVERYWHERE.contains(name)) && !SEE_CONNECTION.contains(name);
    }

    /** Records what a call of the built-in function with this name does, if it does anything. */
    static void call(String name, IntFunction<Argument> arguments, Context context) {
        Code code = context.code();
        switch (name) {
            case "set_config" -> setConfig(arguments, context);
            case "current_setting" -> {
                Argument setting = arguments.apply(0);
                code.unproven |= setting.kind() != Argument.Kind.CONSTANT || isReadOnlyFlag(setting.text());
                code.unrepeatable |= !setting.text().contains("."); // The server's own can change with a reload.
            }
            case "nextval", "setval" -> {
                if (!useSequence(Use.DRAW, arguments.apply(0), code)) {
                    code.add(Effect.DRAWS_UNNAMED_SEQUENCES);
                }
            }
            case "currval", "lastval" -> readSequence(arguments, context);
            case "pg_notify" -> code.add(Effect.NOTIFIES);
            case "pg_prepared_statement" -> code.add(Effect.LISTS_STATEMENTS);
            case "query_to_xml", "query_to_xml_and_xmlschema", "query_to_xmlschema", "ts_stat" ->
                runQuery(name, arguments.apply(0), context);
            case "ts_rewrite" -> {
                if (arguments.apply(2).kind() != Argument.Kind.CONSTANT) {
                    runQuery(name, arguments.apply(1), context);
                }
            }
            default -> {
                if (SESSION_LOCKS.contains(name)) {
                    code.add(Effect.SESSION_LOCKS);
                } else if (OPAQUE.contains(name)) {
                    code.opaque("a call of " + name);
                }
            }
        }
    }

    static boolean isReadOnlyFlag(String setting) {
        return Unquote.lowerCase(setting).contains("transaction_read_only");
    }

    private static void setConfig(IntFunction<Argument> arguments, Context context) {
        Code code = context.code();
        Argument name = arguments.apply(0);
        String isLocal = Unquote.lowerCase(arguments.apply(2).text());
        boolean local = TRUE.contains(isLocal);
        code.maySetLocally |= !FALSE.contains(isLocal);
        if (name.kind() == Argument.Kind.CONSTANT) {
            SettingChange.of(name.text(), local).addTo(context);
        } else if (local) {
            code.unproven = true;
            if (context.isHidden()) {
                code.evadeReadOnly();
            }
            if (name.kind() == Argument.Kind.PLACEHOLDER && context.place() == Context.Place.TEXT) {
                code.settingParameters.add((int) name.number());
            }
        } else if (name.kind() == Argument.Kind.PLACEHOLDER && context.place() == Context.Place.TEXT) {
            code.add(Effect.SETS);
            code.settingParameters.add((int) name.number());
        } else {
            code.opaque("set_config of a computed name");
        }
    }

    private static void readSequence(IntFunction<Argument> arguments, Context context) {
        if (context.isHidden()) {
            context.code().add(Effect.PEEKS_SEQUENCES);
            useSequence(Use.PEEK, arguments.apply(0), context.code());
        } else {
            context.code().add(Effect.READS_SEQUENCES);
        }
    }

    /** Returns whether the argument tells which sequence it is. */
    private static boolean useSequence(Use use, Argument sequence, Code code) {
        if (sequence.kind() == Argument.Kind.OBJECT) {
            code.link(use, sequence.number());
            return true;
        }
        Tokens tokens = new Tokens(sequence.text(), LexicalRules.POSTGRESQL);
        Name name = tokens.takeName();
        boolean named = tokens.atEnd() && !name.name().isEmpty();
        if (named) {
            code.mention(use, name, true);
        }
        return named;
    }

    private static void runQuery(String function, Argument query, Context context) {
        if (query.kind() == Argument.Kind.CONSTANT) {
            Bodies.read("sql", query.text(), context);
        } else {
            context.code().opaque(function + " of a computed query");
        }
    }
}
