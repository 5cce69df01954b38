package sqlrelay.daemons.classify.mysql;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.daemons.session.Like;

/** A login's privileges on tables, which decide what the catalog shows it. */
final class Grants {
    private static final String ANY = "*";

    private record Grant(Set<String> privileges, String database, String table) {
        boolean covers(Name name) {
            return table.equals(ANY)
                    ? database.equals(ANY) || Like.matches(database, name.database())
                    : name.equals(new Name(database, table));
        }

        boolean has(String privilege) {
            return privileges.contains(privilege) || privileges.contains("all");
        }
    }

    private final List<Grant> grants = new ArrayList<>();

    /** @param lines the answer to SHOW GRANTS */
    Grants(List<List<String>> lines) {
        for (List<String> line : lines) {
            Tokens tokens = new Tokens(
                    line.get(0), LexicalRules.mysql(true, false), 0, line.get(0).length());
            if (tokens.take("grant")) {
                read(tokens);
            }
        }
    }

    boolean hasAny(Name table, String... privileges) {
        for (String privilege : privileges) {
            if (grants.stream().anyMatch(grant -> grant.has(privilege) && grant.covers(table))) {
                return true;
            }
        }
        return false;
    }

    /** Whether every table and routine is listed. */
    boolean seesEverything() {
        return grants.stream().anyMatch(grant -> grant.database().equals(ANY) && grant.has("select"));
    }

    private void read(Tokens tokens) {
        Set<String> privileges = new HashSet<>();
        do {
            privileges.add(tokens.word());
            tokens.takeUntil(",", "on");
        } while (tokens.take(","));
        if (tokens.take("on")) {
            String database = takePart(tokens);
            if (tokens.take(".")) {
                grants.add(new Grant(privileges, database, takePart(tokens)));
            }
        }
    }

    private static String takePart(Tokens tokens) {
        return tokens.take(ANY) ? ANY : Name.fold(tokens.takeIdentifier());
    }
}
