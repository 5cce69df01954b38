package sqlrelay.daemons.frontend.mysql.neutral;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.frontend.Sequence;
import sqlrelay.daemons.mywire.Words;
import sqlrelay.daemons.session.SessionProperty;

/** Reads a SET of MySQL's own variables. One that starts with any other name is the database's. */
final class Assignments {
    private final Context context;
    private final List<Supplier<CompletableFuture<?>>> steps = new ArrayList<>();

    Assignments(Context context) {
        this.context = context;
    }

    @Nullable
    LocalCommand read(Words words) {
        do {
            if (!readOne(words)) {
                return null;
            }
        } while (words.take(','));
        return LocalCommand.doing(() -> Sequence.each(steps, Supplier::get));
    }

    private boolean readOne(Words words) {
        boolean isSession = words.take("session", "local");
        String variable = words.takeVariable();
        String name = variable.isEmpty() ? words.takeWord() : variable;
        if (name.equals("transaction")) {
            return readTransaction(words, isSession);
        }
        if (name.equals("names") || name.equals("charset") || (name.equals("character") && words.take("set"))) {
            String encoding = words.take("default") ? Encoding.UTF8.name() : words.takeValue();
            if (encoding == null || (words.take("collate") && words.takeValue() == null)) {
                return false;
            }
            return add(() -> context.variables.setNames(Encoding.named(encoding)));
        }
        words.take(':');
        if (!words.take('=')
                || (steps.isEmpty() && !new SystemValues(context).known().containsKey(name))) {
            return false;
        }
        String word = words.takeWord();
        String value = word.isEmpty() ? words.takeValue() : word;
        if (name.equals("sql_mode") || name.startsWith("session_track")) {
            words.skipExpression();
        } else if (value == null) {
            return false;
        }
        return steps.add(() -> assign(name, String.valueOf(value)));
    }

    private boolean readTransaction(Words words, boolean isSession) {
        if (!isSession) {
            words.skipExpression();
            // PostgreSQL would only warn, and leave the next transaction as it was.
            return !context.turns.isInTransaction()
                    && add(() -> {
                        throw new RelayError(
                                ErrorKind.UNSUPPORTED,
                                "the next transaction alone can't be set up",
                                "",
                                "Use SET SESSION TRANSACTION.");
                    });
        }
        do {
            if (words.take("isolation") && words.take("level")) {
                String level = (words.takeWord() + " " + words.takeWord()).strip();
                steps.add(() -> assign("transaction_isolation", level));
            } else if (words.take("read")) {
                boolean readOnly = words.take("only");
                words.take("write");
                add(() -> context.transactions.setReadOnly(readOnly));
            } else {
                return false;
            }
        } while (words.take(','));
        return true;
    }

    private CompletableFuture<?> assign(String name, String value) {
        if (name.equals("autocommit")) {
            return context.transactions.setAutocommit(isOn(name, value));
        }
        if (SystemValues.ISOLATION.contains(name)) {
            String level = value.toLowerCase(Locale.ROOT).replace('-', ' ');
            return context.turns.next().thenCompose(session -> session.set(SessionProperty.ISOLATION, level));
        }
        if (SystemValues.READ_ONLY.contains(name)) {
            context.transactions.setReadOnly(isOn(name, value));
        } else {
            context.variables.set(name, value);
        }
        return completedFuture(null);
    }

    private boolean add(Runnable step) {
        return steps.add(() -> LocalCommand.running(step).action().get());
    }

    private static boolean isOn(String name, String value) {
        return switch (value.toLowerCase(Locale.ROOT)) {
            case "1", "on", "true" -> true;
            case "0", "off", "false" -> false;
            default -> throw Variables.wrongValue(name, value);
        };
    }
}
