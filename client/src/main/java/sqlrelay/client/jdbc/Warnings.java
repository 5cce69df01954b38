package sqlrelay.client.jdbc;

import java.sql.SQLWarning;
import org.jspecify.annotations.Nullable;
import sqlrelay.client.Notice;

/** The database's notices as a chain of warnings. It keeps the earliest, since nobody may ever clear them. */
final class Warnings {
    private static final int LIMIT = 10_000;

    private @Nullable SQLWarning first;
    private @Nullable SQLWarning last;
    private int count;

    void add(Notice notice) {
        if (count < LIMIT) {
            count++;
            SQLWarning warning =
                    new SQLWarning(notice.report().fullText(), notice.report().sqlState());
            if (last == null) {
                first = warning;
            } else {
                last.setNextWarning(warning);
            }
            last = warning;
        }
    }

    @Nullable
    SQLWarning first() {
        return first;
    }

    void clear() {
        first = null;
        last = null;
        count = 0;
    }
}
