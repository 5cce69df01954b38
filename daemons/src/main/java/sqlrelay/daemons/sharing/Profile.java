package sqlrelay.daemons.sharing;

import com.github.benmanes.caffeine.cache.Interner;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The settings, roles included, in which a session differs from a new connection. Equal profiles are one object. */
public final class Profile {
    public static final String APPLICATION_NAME = "application_name";

    private static final Interner<Profile> INTERNER = Interner.newWeakInterner();
    public static final Profile DEFAULT = of(Map.of());

    private final SortedMap<String, String> settings;
    private final int hash;
    private @Nullable Profile unlabelled;

    private Profile(SortedMap<String, String> settings) {
        this.settings = Collections.unmodifiableSortedMap(settings);
        this.hash = settings.hashCode();
    }

    /** Names are in lower case; values are in whatever form their back end keeps. */
    public static Profile of(Map<String, String> settings) {
        SortedMap<String, String> sorted = new TreeMap<>(settings);
        return INTERNER.intern(new Profile(sorted));
    }

    public Map<String, String> settings() {
        return settings;
    }

    public Profile only(Predicate<String> names) {
        Map<String, String> kept = new HashMap<>(settings);
        kept.keySet().removeIf(names.negate());
        return of(kept);
    }

    /** This profile without its application name, which changes no answer. */
    public Profile unlabelled() {
        if (unlabelled == null) {
            unlabelled = only(name -> !name.equals(APPLICATION_NAME));
        }
        return unlabelled;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return this == other
                || (other instanceof Profile profile && hash == profile.hash && settings.equals(profile.settings));
    }

    @Override
    public int hashCode() {
        return hash;
    }
}
