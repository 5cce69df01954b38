package sqlrelay.daemons.firewall;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import sqlrelay.core.sql.HighSpaces;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.daemons.database.Database;
import sqlrelay.daemons.session.Link.Reading;

/**
 * The other ways in which a server might read a client's text. The relay learns of a change of quoting or character set
 * from the server's answer, so a statement that is sent right behind one must pass in each of them.
 */
final class Readings {
    /** What some of MySQL's one-byte character sets take for a space, or for the start of a comment. */
    static final Pattern HIGH_SPACE = Pattern.compile("[\\xa0\\xff]|(?<=--)[^\\x00-\\x7f]");

    private static final String SHIFT_JIS_2004 = "SHIFT_JIS_2004";
    private static final Pattern SECOND_BYTE = Pattern.compile("[^\\x00-\\x7f][\\\\`]");
    private static final List<LexicalRules> OF_POSTGRESQL =
            List.of(LexicalRules.postgresql(true), LexicalRules.postgresql(false));
    private static final List<LexicalRules> OF_MYSQL = List.of(
            LexicalRules.mysql(false, false),
            LexicalRules.mysql(false, true),
            LexicalRules.mysql(true, false),
            LexicalRules.mysql(true, true));
    private static final List<LexicalRules> OF_ANY =
            List.of(LexicalRules.POSTGRESQL, LexicalRules.MYSQL, LexicalRules.SQL_SERVER, LexicalRules.SQLITE);
    private static final Pattern NOT_STANDARD = Pattern.compile("[\\\\`\\[$#\r]|/\\*|--");

    private boolean quotingHasChanged;
    private boolean encodingHasChanged;

    /** PostgreSQL converts one character of Shift JIS 2004 to a backslash, or doesn't, by the database's encoding. */
    static boolean hasDisputedBackslash(String sql, String characterSet) {
        return characterSet.equals(SHIFT_JIS_2004) && sql.contains("\201_");
    }

    void note(Script script) {
        quotingHasChanged |= script.changesQuoting;
        encodingHasChanged |= script.changesEncoding;
    }

    /** {@code isSettled} says that the given reading is the server's latest word. */
    List<Reading> besides(Reading given, boolean isSettled, String sql, Database database) {
        if (database == Database.OTHER) {
            return NOT_STANDARD.matcher(sql).find()
                    ? OF_ANY.stream().map(rules -> new Reading(rules, "")).toList()
                    : List.of();
        }
        if (isSettled || (!quotingHasChanged && !encodingHasChanged)) {
            return List.of();
        }
        boolean isMysql = database == Database.MYSQL;
        boolean quotesCount = quotingHasChanged && (sql.indexOf('\\') >= 0 || (isMysql && sql.indexOf('"') >= 0));
        Set<String> characterSets = new LinkedHashSet<>(List.of(given.characterSet()));
        if (encodingHasChanged && SECOND_BYTE.matcher(sql).find()) {
            characterSets.addAll(List.of("", "gbk", "big5", "sjis"));
        }
        if (encodingHasChanged && isMysql && HIGH_SPACE.matcher(sql).find()) {
            characterSets.add("");
            characterSets.addAll(HighSpaces.characterSets());
        }
        if (encodingHasChanged && !isMysql && hasDisputedBackslash(sql, SHIFT_JIS_2004)) {
            characterSets.add(SHIFT_JIS_2004);
        }
        List<Reading> readings = new ArrayList<>();
        for (LexicalRules rules : !quotesCount ? List.of(given.rules()) : isMysql ? OF_MYSQL : OF_POSTGRESQL) {
            characterSets.forEach(characterSet -> readings.add(new Reading(rules, characterSet)));
        }
        readings.remove(given);
        return readings;
    }
}
