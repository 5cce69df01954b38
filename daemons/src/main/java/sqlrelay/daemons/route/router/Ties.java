package sqlrelay.daemons.route.router;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.route.Member;
import sqlrelay.daemons.route.RouteErrors;
import sqlrelay.daemons.route.router.Reading.Tie;

/** Remembers where a client's statements went, for those that depend on an earlier one. */
final class Ties {
    private static final int MOST_NAMES = 10_000;

    private final Map<String, Member> names = new HashMap<>();
    private final Map<Member, Long> takeovers = new HashMap<>();
    private @Nullable Member lastUsed;
    private @Nullable Member lastWriter;
    private @Nullable Member lastDrawer;

    /** Another member, whose trigger or function may have drawn an id since. */
    private @Nullable Member rival;

    /** What those two were before the last statement. */
    private @Nullable Member earlierDrawer;

    private @Nullable Member earlierRival;
    private boolean hasDrawn;

    void requireCertain(Tie tie) {
        if (tie == Tie.LAST_ID && rival != null && lastDrawer != null) {
            throw RouteErrors.unsupported(
                    "the last generated id may be that of \"%s\" or of \"%s\""
                            .formatted(
                                    lastDrawer.destination().id(),
                                    rival.destination().id()),
                    "Ask for it right after the INSERT, or use RETURNING.");
        }
    }

    /** The member that has what it depends on, if any. */
    @Nullable
    Member memberFor(Tie tie, String name) {
        return switch (tie) {
            case NONE, MAKES_NAME -> null;
            case USES_NAME, ENDS_NAME -> names.get(name);
            case LAST_ID, SEQUENCE -> lastDrawer;
            case LAST_WRITE -> lastWriter;
            case COUNTS -> lastUsed;
        };
    }

    /** How often it was taken to have the last id, which is another member's unless it did draw one. */
    long takeoversBy(Member member) {
        return takeovers.getOrDefault(member, 0L);
    }

    void onSent(Reading reading, Member member) {
        if (reading.tie() == Tie.MAKES_NAME && (names.size() < MOST_NAMES || names.containsKey(reading.name()))) {
            names.put(reading.name(), member);
        } else if (reading.tie() == Tie.ENDS_NAME) {
            names.remove(reading.name());
        }
        lastUsed = member;
        lastWriter = reading.isWrite() ? member : lastWriter;
        earlierDrawer = lastDrawer;
        earlierRival = rival;
        hasDrawn = reading.drawsId();
        if (reading.drawsId()) {
            if (rival != null || (lastDrawer != null && lastDrawer != member)) {
                takeovers.merge(member, 1L, Long::sum);
            }
            lastDrawer = member;
            rival = null;
        }
    }

    /** The last statement can't have drawn an id, whatever its text suggested. */
    void onDrewNothing() {
        lastDrawer = earlierDrawer;
        rival = earlierRival;
        hasDrawn = false;
    }

    /** Whether the last statement was taken to draw an id. It tells so once. */
    boolean takeDrawn() {
        boolean taken = hasDrawn;
        hasDrawn = false;
        return taken;
    }

    /** The last statement may have drawn an id although its text did not show it. */
    void onMayHaveDrawn() {
        if (lastDrawer == null) {
            lastDrawer = lastUsed;
        } else if (lastUsed != lastDrawer) {
            rival = lastUsed;
        }
    }
}
