package sqlrelay.daemons.auth;

import io.netty.channel.Channel;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The connections that have not logged in. Past the limit the oldest is closed, so that idle ones keep nobody out. */
final class Strangers {
    private static final Logger LOG = LoggerFactory.getLogger(Strangers.class);

    private final int limit;
    private final Set<Channel> channels = new LinkedHashSet<>();
    private boolean overflowing;

    Strangers(int limit) {
        this.limit = limit;
    }

    void add(Channel channel) {
        Channel oldest = replaceOldest(channel);
        channel.closeFuture().addListener(closed -> remove(channel));
        if (oldest != null) {
            oldest.close();
        }
    }

    synchronized void remove(Channel channel) {
        channels.remove(channel);
        overflowing &= channels.size() > limit / 2;
    }

    private synchronized @Nullable Channel replaceOldest(Channel channel) {
        channels.add(channel);
        if (channels.size() <= limit) {
            return null;
        }
        if (!overflowing) {
            overflowing = true;
            LOG.warn("more than {} connections have not logged in, so the oldest are being closed", limit);
        }
        Channel oldest = channels.iterator().next();
        channels.remove(oldest);
        return oldest;
    }
}
