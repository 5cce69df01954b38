package sqlrelay.daemons.endpoints;

import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Who may use an endpoint.
 *
 * @param users null for every user of the instance
 */
public record Audience(boolean isPublic, @Nullable Set<String> users) {
    public static final Audience EVERYONE = new Audience(true, null);
    public static final Audience ANY_USER = new Audience(false, null);

    /** An empty name stands for a client that has not logged in. */
    public boolean admits(String user) {
        return isPublic || (!user.isEmpty() && (users == null || users.contains(user)));
    }
}
