package sqlrelay.daemons.backend.jdbc.engine;

import java.lang.reflect.Field;

/** A field of a bundled driver, for a fact that the driver has but does not offer. Tests read every one. */
final class DriverField<T> {
    private static final String CHANGED = "a bundled JDBC driver has changed";

    private final Field field;
    private final Class<T> type;

    DriverField(Class<?> owner, String name, Class<T> type) {
        try {
            field = owner.getDeclaredField(name);
        } catch (NoSuchFieldException e) {
            throw new LinkageError(CHANGED, e);
        }
        field.setAccessible(true);
        this.type = type;
    }

    T of(Object owner) {
        try {
            return type.cast(field.get(owner));
        } catch (IllegalAccessException e) {
            throw new LinkageError(CHANGED, e);
        }
    }
}
