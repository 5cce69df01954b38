package sqlrelay.client.jdbc;

import java.sql.SQLException;
import java.sql.Wrapper;

/** For JDBC objects that wrap nothing but themselves. */
interface Unwrapping extends Wrapper {
    static <T> T cast(Object object, Class<T> type) throws SQLException {
        if (!type.isInstance(object)) {
            throw SqlErrors.invalid("this is no " + type.getName());
        }
        return type.cast(object);
    }

    @Override
    default <T> T unwrap(Class<T> type) throws SQLException {
        return cast(this, type);
    }

    @Override
    default boolean isWrapperFor(Class<?> type) {
        return type.isInstance(this);
    }
}
