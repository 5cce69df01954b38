package sqlrelay.client.jdbc;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * Implements one of JDBC's widest interfaces by a rule on its methods' names, where writing each one out would take
 * hundreds of lines that say the same. Nothing on a fast path is made this way.
 */
abstract class ByName implements InvocationHandler {
    abstract @Nullable Object answer(Method method, @Nullable Object[] arguments) throws SQLException;

    final <T> T as(Class<T> type) {
        return type.cast(Proxy.newProxyInstance(ByName.class.getClassLoader(), new Class<?>[] {type}, this));
    }

    @Override
    public final @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] given) throws SQLException {
        Object[] arguments = given == null ? new Object[0] : given;
        return switch (method.getName()) {
            case "equals" -> proxy == arguments[0];
            case "hashCode" -> System.identityHashCode(proxy);
            case "toString" -> toString();
            case "isWrapperFor" -> ((Class<?>) arguments[0]).isInstance(proxy);
            case "unwrap" -> Unwrapping.cast(proxy, (Class<?>) arguments[0]);
            default -> answer(method, arguments);
        };
    }

    /** Calls the interface's method of this name and these parameter types. */
    static @Nullable Object forward(
            Object target, Class<?> type, String name, Class<?>[] parameters, @Nullable Object[] arguments)
            throws SQLException {
        try {
            return type.getMethod(name, parameters).invoke(target, arguments);
        } catch (InvocationTargetException thrown) {
            throw thrown.getCause() instanceof SQLException failure ? failure : new SQLException(thrown.getCause());
        } catch (ReflectiveOperationException absent) {
            throw SqlErrors.unsupported(name);
        }
    }
}
