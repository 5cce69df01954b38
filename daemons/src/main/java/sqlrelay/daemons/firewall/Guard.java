package sqlrelay.daemons.firewall;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import sqlrelay.config.FirewallSettings.ListMode;
import sqlrelay.config.control.FirewallStatus.Reason;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.sql.Fingerprint;
import sqlrelay.core.sql.LexicalRules.Family;
import sqlrelay.core.sql.SecondBytes;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.daemons.session.Client;
import sqlrelay.daemons.session.Link.Reading;

/**
 * The firewall for one client, whatever its protocol. It lives on the client's event loop. Each check takes raw text, and
 * gives the error for the client or null.
 */
final class Guard {
    /** Code can catch a cancel, so a client whose statement outlasts this many is dropped. */
    private static final long GRACE_NANOS = TimeUnit.SECONDS.toNanos(5);

    final Client client;
    final User user;

    /** The login, and the links and sessions that are open. */
    int holders;

    boolean isLoggedIn;

    private final boolean wasReadOnly;
    private final Readings readings = new Readings();
    private final Prepared prepared = new Prepared();
    private @Nullable RelayError overdue;
    private long overdueSince;

    // What the last check found.
    private List<Statement> statements = List.of();
    private boolean isPlain;

    Guard(Client client, User user) {
        this.client = client;
        this.user = user;
        this.wasReadOnly = user.rules().limits().readOnly();
        if (wasReadOnly) {
            client.makeReadOnly();
        }
    }

    /** The server enforces it, and has been told at login. Any thread may call this. */
    void dropIfReadOnlyHasChanged() {
        if (user.rules().limits().readOnly() != wasReadOnly) {
            client.disconnect(new RelayError(
                    ErrorKind.SHUTTING_DOWN, "the user's readonly setting has changed", "", "Connect again."));
        }
    }

    /**
     * Checks a text that is about to run.
     *
     * @param isSettled false if the server may by now read it otherwise
     */
    @Nullable
    RelayError run(String sql, Reading reading, boolean isSettled) {
        Rules rules = user.rules();
        if (rules.passed().hasShapeOf(sql, reading)
                && readings.besides(reading, isSettled, sql, rules.database()).isEmpty()) {
            return conclude(admit(1, rules), sql, reading);
        }
        Refusal refusal = check(sql, reading, isSettled, rules);
        if (refusal == null && isPlain) {
            rules.passed().addShapeOf(sql, reading);
        }
        return conclude(refusal == null ? admit(countWork(), rules) : refusal, sql, reading);
    }

    /** Checks a text that is only prepared or described. With a name, {@link #runPrepared} will know it. */
    @Nullable
    RelayError prepare(@Nullable String name, String sql, Reading reading, boolean isSettled) {
        Rules rules = user.rules();
        boolean isKnown = rules.passed().hasText(sql);
        Refusal refusal = isKnown ? null : check(sql, reading, isSettled, rules);
        if (!isKnown && refusal == null && isPlain) {
            rules.passed().addText(sql, reading);
        }
        if (refusal == null && name != null) {
            // The server keeps the first of two statements with one name.
            boolean isControl = !isKnown && countWork() == 0 && (name.isEmpty() || prepared.find(name) == null);
            prepared.put(name, new Prepared.Text(sql, reading, rules, isControl));
        }
        return conclude(refusal, sql, reading);
    }

    @Nullable
    RelayError runPrepared(String name, Reading reading) {
        Rules rules = user.rules();
        Prepared.Text text = prepared.find(name);
        Refusal refusal = recheck(name, text, rules);
        if (refusal == null) {
            refusal = admit(text != null && text.isControl() ? 0 : 1, rules);
        }
        return conclude(refusal, text == null ? "" : text.sql(), reading);
    }

    void forget(String name) {
        prepared.remove(name);
    }

    /** Checks a request that does the work of a statement which the firewall can't name. */
    @Nullable
    RelayError runUnknown(String what, Reading reading) {
        Rules rules = user.rules();
        return conclude(
                rules.forbidsSome() ? Refusal.unreadable(Refusal.cannotRead(what, "Send it as SQL.")) : admit(1, rules),
                "",
                reading);
    }

    /** Any thread may ask. */
    boolean isOverdue(long nowNanos) {
        Duration limit = user.rules().limits().maxStatementTime();
        return !limit.isZero()
                && client.activity() == Client.Activity.ACTIVE
                && nowNanos - client.activitySinceNanos() >= limit.toNanos();
    }

    void cancelIfOverdue() {
        long now = System.nanoTime();
        if (!isOverdue(now)) {
            return;
        }
        Duration limit = user.rules().limits().maxStatementTime();
        if (overdue == null || overdueSince != client.activitySinceNanos()) {
            overdueSince = client.activitySinceNanos();
            overdue = user.refuse(client, Refusal.tooSlow(limit), client::statement);
        }
        if (now - overdueSince - limit.toNanos() > GRACE_NANOS) {
            client.disconnect(overdue);
        } else {
            client.cancelAtOnce();
        }
    }

    /** The reason for the cancel that a statement has just ended with, if it was the firewall's. */
    @Nullable
    RelayError takeOverdue() {
        RelayError reason = overdue;
        overdue = null;
        return reason;
    }

    private @Nullable Refusal check(String sql, Reading reading, boolean isSettled, Rules rules) {
        statements = List.of();
        isPlain = false;
        try {
            Script script = read(sql, reading, rules, false);
            statements = script.statements;
            Refusal refusal = rules.check(sql, statements);
            if (refusal == null && rules.forbidsSome()) {
                refusal = checkOtherReadings(sql, reading, isSettled, rules);
            }
            readings.note(script);
            if (refusal == null) {
                rules.learn(statements);
                refusal = followNames(script, sql, reading, rules);
                isPlain = script.isPlain && statements.size() == 1 && countWork() > 0;
            }
            return refusal;
        } catch (RelayError unreadable) {
            return rules.forbidsSome() ? Refusal.unreadable(unreadable) : null;
        }
    }

    private @Nullable Refusal checkOtherReadings(String sql, Reading reading, boolean isSettled, Rules rules) {
        for (Reading other : readings.besides(reading, isSettled, sql, rules.database())) {
            Script script = read(sql, other, rules, true);
            readings.note(script);
            Refusal refusal = rules.check(sql, script.statements);
            if (refusal != null) {
                return refusal;
            }
        }
        return null;
    }

    private static Script read(String sql, Reading reading, Rules rules, boolean isGuess) {
        if (Readings.hasDisputedBackslash(sql, reading.characterSet())) {
            throw Tokens.disputedCharacter();
        }
        return new Script(
                SecondBytes.mask(sql, reading.characterSet(), reading.rules()),
                reading.rules(),
                rules.database(),
                isGuess);
    }

    /** Keeps the text of SQL's own PREPARE, and checks it again for an EXECUTE. */
    private @Nullable Refusal followNames(Script script, String sql, Reading reading, Rules rules) {
        for (Statement statement : script.statements) {
            for (int at = 0; at + 1 < statement.size(); at++) {
                boolean prepares = at == 0 && statement.is(0, "prepare");
                boolean executes = statement.is(at, "execute") && !Script.executesNoName(statement.word(at + 1));
                if ((!prepares && !executes) || statement.name(at + 1).isEmpty()) {
                    continue;
                }
                String name =
                        statement.family() == Family.POSTGRESQL ? statement.value(at + 1) : statement.name(at + 1);
                if (prepares) {
                    prepared.put(name, new Prepared.Text(sql, reading, rules, false));
                    continue;
                }
                Refusal refusal = recheck(name, prepared.find(name), rules);
                if (refusal != null) {
                    return refusal;
                }
            }
        }
        return null;
    }

    @SuppressWarnings("ReferenceEquality") // New rules are a new object.
    private @Nullable Refusal recheck(String name, Prepared.@Nullable Text text, Rules rules) {
        if (text == null) {
            return rules.forbidsSome() && prepared.mayHaveForgottenUnder(rules)
                    ? Refusal.unreadable(Refusal.cannotRead(
                                    "a statement that was prepared before its rules changed", "Prepare it again.")
                            .withCodes("26000", 0))
                    : null;
        }
        if (text.passed() == rules) {
            return null;
        }
        prepared.put(name, new Prepared.Text(text.sql(), text.reading(), rules, text.isControl()));
        List<Statement> outer = statements;
        Refusal refusal = check(text.sql(), text.reading(), false, rules);
        if (refusal == null) {
            statements = outer;
        } else {
            prepared.put(name, text);
        }
        return refusal;
    }

    /** Transaction control is free, so that a client can always finish. */
    private int countWork() {
        int work = statements.isEmpty() ? 1 : 0;
        for (Statement statement : statements) {
            work += statement.isControl() || statement.finishesTwoPhases() ? 0 : 1;
        }
        return work;
    }

    private @Nullable Refusal admit(int work, Rules rules) {
        if (work == 0) {
            return null;
        }
        if (!user.isInHours()) {
            return Refusal.outOfHours(rules.user(), ErrorKind.FORBIDDEN);
        }
        return user.mayRun(work)
                ? null
                : Refusal.tooFast(rules.user(), rules.limits().maxRate());
    }

    private @Nullable RelayError conclude(@Nullable Refusal refusal, String sql, Reading reading) {
        RelayError error = refusal == null ? null : user.refuse(client, refusal, () -> describe(refusal, sql, reading));
        statements = List.of();
        return error;
    }

    /** For the allow-list it is the line that would allow the statement. */
    private String describe(Refusal refusal, String sql, Reading reading) {
        Rules rules = user.rules();
        if (refusal.reason() == Reason.ALLOW_LIST && rules.limits().allowList() == ListMode.ENFORCE) {
            for (Statement statement : statements) {
                String signature = rules.unlisted(statement);
                if (signature != null && signature.length() <= 8 * Fingerprint.MAX_LENGTH) {
                    return Utf8View.toText(signature).replaceAll("\\p{Cc}", " ");
                }
            }
        }
        String masked = SecondBytes.mask(sql, reading.characterSet(), reading.rules());
        return Utf8View.toText(SecondBytes.unmask(Fingerprint.of(masked, reading.rules())));
    }
}
