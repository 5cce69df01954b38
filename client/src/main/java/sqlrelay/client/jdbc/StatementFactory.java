package sqlrelay.client.jdbc;

import java.sql.Array;
import java.sql.Blob;
import java.sql.CallableStatement;
import java.sql.Clob;
import java.sql.Connection;
import java.sql.NClob;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLXML;
import java.sql.Statement;
import java.sql.Struct;
import java.util.HashMap;
import java.util.Map;

/** The part of a connection that makes statements and values. */
interface StatementFactory extends Connection {
    /** This connection, which must be open. */
    JdbcConnection open() throws SQLException;

    @Override
    default Statement createStatement() throws SQLException {
        return new JdbcStatement(open(), ResultSet.TYPE_FORWARD_ONLY);
    }

    @Override
    default Statement createStatement(int type, int concurrency) throws SQLException {
        return new JdbcStatement(open(), supported(type, concurrency));
    }

    @Override
    default Statement createStatement(int type, int concurrency, int holdability) throws SQLException {
        return createStatement(type, concurrency);
    }

    @Override
    default PreparedStatement prepareStatement(String sql) throws SQLException {
        return prepareStatement(sql, Statement.NO_GENERATED_KEYS);
    }

    @Override
    default PreparedStatement prepareStatement(String sql, int choice) throws SQLException {
        return new JdbcPreparedStatement(open(), ResultSet.TYPE_FORWARD_ONLY, sql, SqlOverloads.keys(choice));
    }

    @Override
    default PreparedStatement prepareStatement(String sql, int[] positions) throws SQLException {
        return new JdbcPreparedStatement(open(), ResultSet.TYPE_FORWARD_ONLY, sql, SqlOverloads.keys(positions));
    }

    @Override
    default PreparedStatement prepareStatement(String sql, String[] names) throws SQLException {
        return new JdbcPreparedStatement(open(), ResultSet.TYPE_FORWARD_ONLY, sql, SqlOverloads.keys(names));
    }

    @Override
    default PreparedStatement prepareStatement(String sql, int type, int concurrency) throws SQLException {
        return new JdbcPreparedStatement(open(), supported(type, concurrency), sql, null);
    }

    @Override
    default PreparedStatement prepareStatement(String sql, int type, int concurrency, int holdability)
            throws SQLException {
        return prepareStatement(sql, type, concurrency);
    }

    @Override
    default CallableStatement prepareCall(String sql) throws SQLException {
        return prepareCall(sql, ResultSet.TYPE_FORWARD_ONLY, ResultSet.CONCUR_READ_ONLY);
    }

    @Override
    default CallableStatement prepareCall(String sql, int type, int concurrency) throws SQLException {
        return CallableMethods.of(new JdbcCall(open(), supported(type, concurrency), sql));
    }

    @Override
    default CallableStatement prepareCall(String sql, int type, int concurrency, int holdability) throws SQLException {
        return prepareCall(sql, type, concurrency);
    }

    @Override
    default String nativeSQL(String sql) throws SQLException {
        return JdbcSql.of(sql, open().target, true, null).text();
    }

    @Override
    default Array createArrayOf(String typeName, Object[] elements) {
        return new JdbcArray(typeName, elements);
    }

    @Override
    default Clob createClob() throws SQLException {
        throw SqlErrors.unsupported("createClob; bind a string or a reader");
    }

    @Override
    default Blob createBlob() throws SQLException {
        throw SqlErrors.unsupported("createBlob; bind bytes or a stream");
    }

    @Override
    default NClob createNClob() throws SQLException {
        throw SqlErrors.unsupported("NClob");
    }

    @Override
    default SQLXML createSQLXML() throws SQLException {
        throw SqlErrors.unsupported("SQLXML");
    }

    @Override
    default Struct createStruct(String typeName, Object[] attributes) throws SQLException {
        throw SqlErrors.unsupported("Struct");
    }

    @Override
    default Map<String, Class<?>> getTypeMap() {
        return new HashMap<>();
    }

    @Override
    default void setTypeMap(Map<String, Class<?>> types) throws SQLException {
        if (!types.isEmpty()) {
            throw SqlErrors.unsupported("type maps");
        }
    }

    @Override
    default int getHoldability() {
        return ResultSet.HOLD_CURSORS_OVER_COMMIT;
    }

    @Override
    default void setHoldability(int holdability) {}

    private static int supported(int type, int concurrency) throws SQLException {
        if (concurrency != ResultSet.CONCUR_READ_ONLY || type == ResultSet.TYPE_SCROLL_SENSITIVE) {
            throw SqlErrors.unsupported("result sets that are updatable or sensitive to changes");
        }
        return type;
    }
}
