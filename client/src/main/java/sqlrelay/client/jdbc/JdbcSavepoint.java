package sqlrelay.client.jdbc;

import java.sql.SQLException;
import java.sql.Savepoint;
import org.jspecify.annotations.Nullable;

/** A savepoint. In SQL it goes by its number, so that the application's name can be any text. */
record JdbcSavepoint(int id, @Nullable String name) implements Savepoint {
    String sqlName() {
        return "sqlrelay_savepoint_" + id;
    }

    @Override
    public int getSavepointId() throws SQLException {
        if (name != null) {
            throw SqlErrors.misuse("the savepoint has a name instead of an id");
        }
        return id;
    }

    @Override
    public String getSavepointName() throws SQLException {
        if (name == null) {
            throw SqlErrors.misuse("the savepoint has an id instead of a name");
        }
        return name;
    }
}
