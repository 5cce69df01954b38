package sqlrelay.daemons.classify.postgres;

import org.jspecify.annotations.Nullable;
import sqlrelay.core.sql.Lexer;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.core.sql.Unquote;
import sqlrelay.daemons.classify.Facts;

/** What {@link PgClassifier} found in one text. */
public final class Classification {
    private static final int[] NO_VALUES = {};

    private final Facts facts;
    private final @Nullable ReusePlan plan;
    private final String sql;
    /** Each lifted literal's start, complemented if a minus sign was lifted with it. */
    private final int[] starts;

    Classification(Facts facts, @Nullable ReusePlan plan) {
        this(facts, plan, "", NO_VALUES);
    }

    Classification(Facts facts, @Nullable ReusePlan plan, String sql, int[] starts) {
        this.facts = facts;
        this.plan = plan;
        this.sql = sql;
        this.starts = starts;
    }

    public Facts facts() {
        return facts;
    }

    /** Present when one kept plan serves this text as well as planning it afresh would. */
    public @Nullable ReusePlan plan() {
        return plan;
    }

    /** The text to bind to a lifted plan's parameter, counted from 0. */
    public String liftedValue(int index) {
        int start = starts[index];
        Lexer literal = new Lexer(sql, LexicalRules.POSTGRESQL).seek(start < 0 ? ~start : start);
        literal.next();
        if (start < 0) {
            return "-" + literal.text();
        }
        return sql.charAt(start) == '\'' ? Unquote.stringInView(literal) : literal.text();
    }
}
