package sqlrelay.daemons.classify.mysql;

import java.util.Locale;
import sqlrelay.core.sql.Unquote;
import sqlrelay.core.sql.Utf8View;

/**
 * An object's name in lower case, since whether case counts depends on the server's file system.
 *
 * @param database empty for whichever is current
 */
record Name(String database, String name) {
    static Name of(String database, String name) {
        return new Name(fold(database), fold(name));
    }

    static String fold(String view) {
        return Utf8View.isAscii(view)
                ? Unquote.lowerCase(view)
                : Utf8View.of(Utf8View.toText(view).toLowerCase(Locale.ROOT));
    }

    /** What it means in code that is stored in this database. */
    Name within(String home) {
        return database.isEmpty() ? new Name(home, name) : this;
    }

    @Override
    public String toString() {
        return database.isEmpty() ? name : database + "." + name;
    }
}
