package sqlrelay.daemons.route.mysql;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.daemons.backend.mysql.connection.MySettings;
import sqlrelay.daemons.mywire.MyErrors;
import sqlrelay.daemons.route.Control;
import sqlrelay.daemons.route.Text;

/**
 * No member knows of an answer that the route gave itself. So if the next statement asks about the last, its member is
 * first made to give the same answer.
 */
final class LastAnswer {
    private static final Pattern ASKS = Pattern.compile("(?i)(warning|error|row)_count");

    /** The most that SIGNAL takes on MySQL. */
    private static final int LONGEST_MESSAGE = 128;

    /** Those that a member gave when the route ended the transaction there, or went back to a savepoint. */
    record Warnings(MyLeg member, int count) {}

    private @Nullable Warnings warnings;
    private boolean isOwn;
    private @Nullable RelayError error;

    void onOwnError(RelayError failure) {
        isOwn = true;
        error = failure;
    }

    /** MariaDB keeps an earlier error until a table is used. */
    void onOwnSuccess() {
        isOwn = true;
    }

    void onWarnings(Warnings given) {
        warnings = given;
    }

    @Nullable
    Warnings takeWarnings() {
        Warnings taken = warnings;
        warnings = null;
        return taken;
    }

    /** A member has the last answer after all. */
    void forget() {
        isOwn = false;
        error = null;
    }

    /** The SQL to send ahead of this statement, if any. */
    @Nullable
    String takeFor(Text next) {
        if (!isOwn) {
            return null;
        }
        RelayError failure = error;
        forget();
        if (next.control().kind() != Control.Kind.DIAGNOSTICS
                && !ASKS.matcher(next.sql()).find()) {
            return null;
        }
        return failure == null ? "DO 0" : signal(failure);
    }

    private static String signal(RelayError failure) {
        String message = failure.fullText();
        return "SIGNAL SQLSTATE 'HY000' SET MYSQL_ERRNO = %d, MESSAGE_TEXT = %s"
                .formatted(
                        MyErrors.numbered(failure).number(),
                        MySettings.literal(
                                Utf8View.of(message.substring(0, Math.min(LONGEST_MESSAGE, message.length())))));
    }
}
