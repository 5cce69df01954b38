package sqlrelay.daemons.backend.postgres.fast;

import io.netty.buffer.ByteBuf;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.backend.postgres.connection.PgConnection;
import sqlrelay.daemons.backend.postgres.connection.Reply;
import sqlrelay.daemons.pgwire.PgProtocol;

/**
 * Neighbours in one write that run the same keyed statement, and share one Sync. The server then sends all their
 * answers in one packet, and packets are most of its work for such a statement.
 *
 * <p>No client can tell: the one transaction begins and ends while each of them waits, and needs the same locks for
 * each. After an error the server skips the rest, and those are run again.
 */
final class SyncGroup implements Reply {
    private final @Nullable Object statement;
    private final Deque<PgAttempt> members = new ArrayDeque<>();

    private SyncGroup(@Nullable Object statement) {
        this.statement = statement;
    }

    /**
     * Adds a read whose messages, ending in a Sync, are written next.
     *
     * @param statement the keyed statement that it runs, or null if it must have its Sync to itself
     */
    static void add(PgConnection connection, PgAttempt member, @Nullable Object statement) {
        ByteBuf out = connection.out();
        if (statement != null
                && out.isReadable()
                && connection.replies().last() instanceof SyncGroup unsent
                && unsent.statement == statement) {
            out.writerIndex(out.writerIndex() - PgProtocol.HEADER);
            unsent.members.add(member);
        } else {
            SyncGroup group = new SyncGroup(statement);
            group.members.add(member);
            connection.send(PgProtocol.SYNC, group);
        }
    }

    @Override
    public boolean streamsRows() {
        return true;
    }

    @Override
    public void onRows(ByteBuf rows) {
        members.element().onRows(rows);
    }

    @Override
    public void onMessage(byte type, ByteBuf message) {
        if (type == PgProtocol.READY) {
            members.remove().finish();
            members.forEach(PgAttempt::skip);
            return;
        }
        members.element().onMessage(type, message);
        if ((type == PgProtocol.COMMAND_COMPLETE || type == PgProtocol.PORTAL_SUSPENDED) && members.size() > 1) {
            members.remove().finish();
        }
    }
}
