package sqlrelay.daemons.classify.mysql;

import java.util.List;
import sqlrelay.daemons.classify.TokenCursor;

/**
 * The text of a routine, a trigger or a view.
 *
 * @param label what it is, for an operator
 * @param text empty if the login may not read it
 */
record Body(String label, String text, String sqlMode, List<String> parameters) {
    void addTo(Code code, MyCatalog catalog) {
        // The catalog rewrites string literals, and whether it escapes backslashes again depends on the server.
        String quotes = sqlMode.contains("ANSI_QUOTES") ? "ANSI_QUOTES" : "";
        List<String> modes = text.contains("\\") ? List.of(quotes, quotes + ",NO_BACKSLASH_ESCAPES") : List.of(quotes);
        boolean wasRead = false;
        for (String mode : modes) {
            MyTextRules rules = new MyTextRules(mode, MyTextRules.DEFAULT.characterSet());
            String sql = PlainText.of(text, rules, catalog.server());
            if (!text.isEmpty() && !sqlMode.contains("ORACLE") && TokenCursor.isWhole(sql, rules.lexical())) {
                new BlockReader(code, catalog, rules, false).readBody(sql, parameters);
                wasRead = true;
            }
        }
        if (!wasRead) {
            code.opaque(label + (text.isEmpty() ? ", whose definition the relay's login may not read" : ""));
        }
    }
}
