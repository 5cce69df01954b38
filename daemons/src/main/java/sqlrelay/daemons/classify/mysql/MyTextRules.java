package sqlrelay.daemons.classify.mysql;

import sqlrelay.core.sql.LexicalRules;

/**
 * The settings that decide how the server reads a client's bytes, each as the server reports it.
 *
 * @param sqlMode the value of {@code sql_mode}
 * @param characterSet the value of {@code character_set_client}
 */
public record MyTextRules(String sqlMode, String characterSet) {
    public static final MyTextRules DEFAULT = new MyTextRules("", "utf8mb4");

    public LexicalRules lexical() {
        return LexicalRules.mysql(sqlMode.contains("ANSI_QUOTES"), sqlMode.contains("NO_BACKSLASH_ESCAPES"));
    }

    boolean isUtf8() {
        return characterSet.startsWith("utf8") || characterSet.equals("binary");
    }

    /** Whether MariaDB reads blocks and routines by another grammar, PL/SQL's. */
    public boolean isOracle() {
        return sqlMode.contains("ORACLE");
    }
}
