package sqlrelay.daemons.route.mysql;

import java.io.ByteArrayOutputStream;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.mywire.MyErrors;
import sqlrelay.daemons.mywire.MyReader;
import sqlrelay.daemons.route.Conversation;
import sqlrelay.daemons.route.Leg;
import sqlrelay.daemons.route.Text;

/** The client's prepared statements, under ids of the route's own. */
final class Statements {
    /** MariaDB's name for the statement that was last prepared. */
    private static final int LAST = -1;

    /** The server's default limit. */
    private static final int MOST = 16_382;

    private final Conversation conversation;
    private final Map<Integer, Prepared> byId = new HashMap<>();
    private int lastId;

    Statements(Conversation conversation) {
        this.conversation = conversation;
    }

    /** Called for every COM_STMT_PREPARE, so that after one that fails "the last" is none. */
    void nextId() {
        lastId = lastId == Integer.MAX_VALUE ? 1 : lastId + 1;
    }

    Prepared add(Text text, int databaseChanges) {
        if (byId.size() >= MOST) {
            throw MyErrors.of(
                    1461,
                    "42000",
                    "Can't create more than max_prepared_stmt_count statements (current value: " + MOST + ")");
        }
        Prepared statement = new Prepared(lastId, text, databaseChanges);
        byId.put(lastId, statement);
        return statement;
    }

    Prepared require(int id, String command) {
        Prepared statement = find(id);
        if (statement == null) {
            throw MyErrors.unknownStatement(id, command);
        }
        return statement;
    }

    void close(int id) {
        Prepared closed = byId.remove(id == LAST ? lastId : id);
        for (Leg member : conversation.connectedLegs()) {
            MyLeg leg = (MyLeg) member;
            Integer theirs = leg.prepared.remove(closed);
            if (theirs != null) {
                leg.closeStatement(theirs);
            }
        }
    }

    void clear() {
        byId.clear();
    }

    /** The command has no answer, so a fault is reported by the next execution. */
    void addLongData(MyReader payload, long limit) {
        Prepared statement = find(payload.int4());
        if (statement == null || statement.longDataError != null) {
            return;
        }
        int index = payload.remaining() < 2 ? -1 : payload.int2();
        if (index < 0 || index >= statement.parameterCount) {
            statement.longDataError = MyErrors.of(1210, "HY000", "Incorrect arguments to mysqld_stmt_send_long_data");
        } else if (byId.values().stream().mapToLong(Prepared::longDataBytes).sum() + payload.remaining() > limit) {
            statement.longData.clear();
            statement.longDataError =
                    MyErrors.of(1153, "08S01", "The long data is bigger than the relay's maxquerysize");
        } else {
            statement
                    .longData
                    .computeIfAbsent(index, any -> new ByteArrayOutputStream())
                    .writeBytes(payload.bytes(payload.remaining()));
        }
    }

    private @Nullable Prepared find(int id) {
        return byId.get(id == LAST ? lastId : id);
    }
}
