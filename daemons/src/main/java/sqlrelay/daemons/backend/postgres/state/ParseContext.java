package sqlrelay.daemons.backend.postgres.state;

import com.github.benmanes.caffeine.cache.Interner;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.classify.postgres.TextRules;
import sqlrelay.daemons.sharing.Profile;

/** The settings under which the server would read a session's SQL. Equal contexts are one object. */
public final class ParseContext {
    private static final Interner<ParseContext> INTERNER = Interner.newWeakInterner();

    /** These are reported even when they are set for one transaction alone. */
    private static final List<String> REPORTED =
            List.of("client_encoding", "standard_conforming_strings", "DateStyle", "IntervalStyle", "TimeZone");

    private final Profile settings;
    private final List<String> reported;
    private final TextRules rules;
    private final int hash;

    private ParseContext(Profile settings, List<String> reported) {
        this.settings = settings;
        this.reported = reported;
        this.rules = new TextRules(!reported.get(1).equals("off"), reported.get(0));
        this.hash = Objects.hash(settings, reported);
    }

    static ParseContext of(Profile profile, Map<String, String> reported) {
        return INTERNER.intern(new ParseContext(
                profile.unlabelled().only(name -> !name.contains(".")),
                REPORTED.stream().map(name -> reported.getOrDefault(name, "")).toList()));
    }

    public TextRules rules() {
        return rules;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return this == other
                || (other instanceof ParseContext context
                        && settings.equals(context.settings)
                        && reported.equals(context.reported));
    }

    @Override
    public int hashCode() {
        return hash;
    }
}
