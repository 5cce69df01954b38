package sqlrelay.daemons.frontend.sqlrclient;

import static java.util.concurrent.CompletableFuture.failedFuture;

import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;
import sqlrelay.client.protocol.ErrorCode;
import sqlrelay.client.protocol.Extension;
import sqlrelay.config.Settings;
import sqlrelay.config.TransactionModel;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.session.Session;
import sqlrelay.daemons.session.TransactionStatus;

/** The transaction model that a client sees, whatever its database's own. With autocommit off, it begins lazily. */
final class Transactions {
    private final SessionAccess access;
    private final Profile profile;
    private TransactionModel model;
    private boolean autocommit;

    /** What the explicit models go back to when a transaction ends. */
    private boolean restingAutocommit;

    /** Whether the open transaction, if there is one, was begun because autocommit is off. */
    private boolean begunImplicitly;

    Transactions(SessionAccess access, Profile profile, Dialect dialect) {
        this.access = access;
        this.profile = profile;
        model = dialect.isExtended()
                ? TransactionModel.EXPLICIT_DEFERRED
                : resolve(profile.config().get(Settings.TRANSACTION_MODEL));
        autocommit = model == TransactionModel.NONE || profile.autocommit().orElse(model != TransactionModel.IMPLICIT);
        restingAutocommit = autocommit;
    }

    static String name(TransactionModel model) {
        return model.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    TransactionModel model() {
        return model;
    }

    /** Whether a statement would now be committed by itself. */
    boolean commitsAtOnce() {
        return autocommit && !isOpen();
    }

    /** The extension's state byte. */
    int state() {
        TransactionStatus status = access.status();
        return (status == TransactionStatus.IDLE ? 0 : Extension.IN_TRANSACTION)
                | (status == TransactionStatus.FAILED ? Extension.TRANSACTION_FAILED : 0)
                | (autocommit ? Extension.AUTOCOMMIT : 0)
                | Extension.quoting(profile.rules(), access.rules());
    }

    /** Completes when the session is free, and in a transaction if autocommit is off. */
    CompletableFuture<Void> beforeStatement() {
        return whenFree(() -> {
            if (isOpen()) {
                return SessionAccess.DONE;
            }
            begunImplicitly = !autocommit;
            return autocommit ? SessionAccess.DONE : access.call(Session::begin);
        });
    }

    CompletableFuture<Void> begin() {
        return whenFree(() -> {
            if (isOpen() || model == TransactionModel.NONE) {
                return SessionAccess.DONE;
            }
            begunImplicitly = false;
            return access.call(Session::begin);
        });
    }

    CompletableFuture<Void> end(boolean commit) {
        return whenFree(() -> {
            if (model == TransactionModel.EXPLICIT || model == TransactionModel.EXPLICIT_ERROR) {
                autocommit = restingAutocommit;
            }
            RelayError unseen = access.unreportedFailure();
            if (commit && unseen != null && access.status() == TransactionStatus.FAILED) {
                // It failed in rows that nobody read, so only this can tell the client that its work is gone.
                return access.call(Session::rollback).thenCompose(done -> failedFuture(unseen));
            }
            return isOpen() ? access.call(commit ? Session::commit : Session::rollback) : SessionAccess.DONE;
        });
    }

    CompletableFuture<Void> setAutocommit(boolean on) {
        return whenFree(() -> {
            if (model == TransactionModel.NONE && !on) {
                throw Errors.of(
                        ErrorCode.NOT_IMPLEMENTED,
                        ErrorKind.UNSUPPORTED,
                        "autocommit can't be turned off in transaction model \"none\"",
                        "Choose another transaction model first.");
            }
            if (model == TransactionModel.EXPLICIT_ERROR && !commitsAtOnce()) {
                throw Errors.of(
                        on ? ErrorCode.AUTOCOMMIT_ON_IN_TRANSACTION : ErrorCode.AUTOCOMMIT_OFF_IN_TRANSACTION,
                        ErrorKind.INVALID_INPUT,
                        "autocommit can't be switched inside a transaction",
                        "Commit or roll back first.");
            }
            boolean deferred = model == TransactionModel.EXPLICIT_DEFERRED && !begunImplicitly;
            autocommit = on;
            restingAutocommit |= on;
            return on && isOpen() && !deferred ? access.call(Session::commit) : SessionAccess.DONE;
        });
    }

    CompletableFuture<Void> setModel(String name) {
        TransactionModel wanted = resolve(Stream.of(TransactionModel.values())
                .filter(each -> name(each).equalsIgnoreCase(name))
                .findFirst()
                .orElseThrow(() -> Errors.of(
                        ErrorCode.NOT_IMPLEMENTED,
                        ErrorKind.UNSUPPORTED,
                        "there is no transaction model \"" + name + "\"",
                        "Use native, none, implicit, explicit, explicit-deferred or explicit-error.")));
        if (wanted == model) {
            return SessionAccess.DONE;
        }
        return end(true).thenRun(() -> {
            model = wanted;
            autocommit = wanted != TransactionModel.IMPLICIT;
            restingAutocommit = autocommit;
        });
    }

    /** Carries out SQL that is just one of the commands above, and gives its command tag. */
    CompletableFuture<String> perform(TransactionText text) {
        return access.free().thenCompose(ready -> switch (text) {
            case BEGIN -> begin().thenApply(done -> "BEGIN");
            case COMMIT, ROLLBACK -> {
                boolean commit = text == TransactionText.COMMIT;
                String tag = commit && access.status() != TransactionStatus.FAILED ? "COMMIT" : "ROLLBACK";
                yield end(commit).thenApply(done -> tag);
            }
            case AUTOCOMMIT_ON, AUTOCOMMIT_OFF ->
                setAutocommit(text == TransactionText.AUTOCOMMIT_ON).thenApply(done -> "SET");
        });
    }

    /** The session's status is that of its last operation's end, so it means nothing while one runs. */
    private CompletableFuture<Void> whenFree(Supplier<CompletableFuture<Void>> step) {
        CompletableFuture<Void> free = access.free();
        return free.isDone() && !free.isCompletedExceptionally() ? step.get() : free.thenCompose(ready -> step.get());
    }

    private boolean isOpen() {
        return access.status() != TransactionStatus.IDLE;
    }

    private TransactionModel resolve(TransactionModel named) {
        return named == TransactionModel.NATIVE ? profile.nativeModel() : named;
    }
}
