package sqlrelay.daemons.backend.mysql.session;

import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.classify.Facts;
import sqlrelay.daemons.classify.mysql.MyTextRules;
import sqlrelay.daemons.mywire.Words;

/**
 * A text that a client is running, by COM_QUERY or COM_STMT_EXECUTE.
 *
 * @param firstParameter its value, if it is a string that may name a lock
 * @param isBulk whether it runs for many rows of values
 */
record Statement(
        String sql,
        MyTextRules rules,
        Facts facts,
        @Nullable String firstParameter,
        boolean isBulk) {
    Statement(String sql, MyTextRules rules, Facts facts) {
        this(sql, rules, facts, null, false);
    }

    Words words() {
        return new Words(sql, rules.lexical());
    }

    boolean isSingle() {
        return facts.verb() != Facts.Verb.SEVERAL;
    }
}
