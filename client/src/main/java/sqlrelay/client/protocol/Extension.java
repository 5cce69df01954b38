package sqlrelay.client.protocol;

import java.util.List;
import sqlrelay.core.ValueType;
import sqlrelay.core.sql.LexicalRules;

/** The numbers of the extension that docs/protocol-extension.md describes. */
public final class Extension {
    public static final int VERSION = 1;

    public static final int LOGIN_SCRAM = 1;
    public static final int LOGIN_PASSWORD = 2;
    public static final int LOGIN_CERTIFICATE = 3;

    // The bits of the state byte.
    public static final int IN_TRANSACTION = 1;
    public static final int TRANSACTION_FAILED = 2;
    public static final int AUTOCOMMIT = 4;
    private static final int OTHER_BACKSLASHES = 8;
    private static final int OTHER_DOUBLE_QUOTES = 16;

    // The bits of a query's options, which take the place of "want descriptions".
    public static final int WANT_DESCRIPTIONS = 1;
    public static final int WANT_GENERATED_KEYS = 2;
    public static final int CHAINED = 4;

    /** In the order of their codes. New types go at the end. */
    private static final List<ValueType> TYPES = List.of(
            ValueType.UNKNOWN,
            ValueType.BOOLEAN,
            ValueType.SMALLINT,
            ValueType.INTEGER,
            ValueType.BIGINT,
            ValueType.DECIMAL,
            ValueType.REAL,
            ValueType.DOUBLE,
            ValueType.CHAR,
            ValueType.VARCHAR,
            ValueType.TEXT,
            ValueType.BINARY,
            ValueType.DATE,
            ValueType.TIME,
            ValueType.TIME_WITH_ZONE,
            ValueType.TIMESTAMP,
            ValueType.TIMESTAMP_WITH_ZONE,
            ValueType.INTERVAL,
            ValueType.UUID,
            ValueType.JSON);

    private Extension() {}

    /** The state's bits for a session whose settings may have changed the database's usual rules. */
    public static int quoting(LexicalRules usual, LexicalRules session) {
        return (usual.backslashEscapes() == session.backslashEscapes() ? 0 : OTHER_BACKSLASHES)
                | (usual.doubleQuotedStrings() == session.doubleQuotedStrings() ? 0 : OTHER_DOUBLE_QUOTES);
    }

    /** The reverse of {@link #quoting}. */
    public static LexicalRules rules(LexicalRules usual, int state) {
        return new LexicalRules(
                usual.family(),
                usual.backslashEscapes() ^ ((state & OTHER_BACKSLASHES) != 0),
                usual.doubleQuotedStrings() ^ ((state & OTHER_DOUBLE_QUOTES) != 0));
    }

    public static int code(ValueType type) {
        return TYPES.indexOf(type);
    }

    /** The type with this code; one that a later release added counts as unknown. */
    public static ValueType valueType(int code) {
        return code < TYPES.size() ? TYPES.get(code) : ValueType.UNKNOWN;
    }
}
