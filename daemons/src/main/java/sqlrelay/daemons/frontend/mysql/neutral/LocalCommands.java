package sqlrelay.daemons.frontend.mysql.neutral;

import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.daemons.database.SqlText;
import sqlrelay.daemons.mywire.Words;

/** Recognises the statements that the relay answers itself. All else goes to the database as written. */
final class LocalCommands {
    private LocalCommands() {}

    static @Nullable LocalCommand find(Context context, SqlText sql) {
        return switch (sql.control()) {
            case BEGIN -> LocalCommand.doing(context.transactions::begin);
            case COMMIT -> LocalCommand.doing(context.transactions::commit);
            case ROLLBACK -> LocalCommand.doing(context.transactions::rollback);
            case NONE -> {
                Words words = new Words(sql.text(), LexicalRules.mysql(false, true));
                LocalCommand command = read(context, words);
                yield words.hasToken() ? null : command;
            }
        };
    }

    private static @Nullable LocalCommand read(Context context, Words words) {
        return switch (words.takeWord()) {
            case "select" -> new SystemValues(context).select(words);
            case "set" -> new Assignments(context).read(words);
            case "show" -> new Shows(context).read(words);
            case "describe", "desc" -> new Shows(context).columns(words);
            case "kill" -> kill(context, words);
            case "use" -> {
                String name = words.takeValue();
                yield name == null ? null : LocalCommand.running(() -> context.use(name));
            }
            default -> null;
        };
    }

    private static @Nullable LocalCommand kill(Context context, Words words) {
        boolean queryOnly = words.take("query");
        words.take("connection");
        String id = words.takeValue();
        return id == null || !id.matches("\\d{1,18}")
                ? null
                : LocalCommand.running(() -> kill(context, Long.parseLong(id), queryOnly));
    }

    static void kill(Context context, long id, boolean queryOnly) {
        RelayError refusal = context.peer.kill(id, queryOnly);
        if (refusal != null) {
            throw Errors.own(refusal);
        }
    }
}
