package sqlrelay.daemons.backend.mysql.session;

import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.classify.Facts;
import sqlrelay.daemons.classify.mysql.MyTextRules;

/**
 * A text that a client is running, by COM_QUERY or COM_STMT_EXECUTE.
 *
 * @param firstParameter its value, if it is a string that may name a lock
 */
record Statement(
        String sql,
        MyTextRules rules,
        Facts facts,
        @Nullable String firstParameter) {
    Words words() {
        return new Words(sql, rules);
    }

    boolean isSingle() {
        return facts.verb() != Facts.Verb.SEVERAL;
    }
}
