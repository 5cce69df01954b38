package sqlrelay.federation.bind;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.Value;
import sqlrelay.core.ValueType;
import sqlrelay.federation.value.Errors;
import sqlrelay.federation.value.Texts;
import sqlrelay.federation.value.Type;

/** A statement's bound values, and what the binder learns and assumes about them. */
public final class Parameters {
    private final List<Type> types;
    private final @Nullable List<Value> values;
    private final Map<Integer, Value> assumed = new HashMap<>();

    /** There are no values when the statement is only described. */
    public Parameters(List<ValueType> declared, @Nullable List<Value> values) {
        this.types = declared.stream().map(Type::ofParameter).collect(Collectors.toCollection(ArrayList::new));
        this.values = values;
    }

    /** A value's text as it was bound. */
    public static @Nullable String text(Value value) {
        byte[] bytes = value.bytes();
        String text = bytes != null && value.type() == ValueType.BINARY ? Texts.ofBytes(bytes) : value.text();
        if (text != null && text.indexOf('\0') >= 0) {
            throw Errors.of("22021", "a bound text contains a zero byte", "Bind it as binary data.");
        }
        return text;
    }

    /** As declared, or as inferred from their use. */
    public List<Type> types() {
        return types;
    }

    /** The values that are built into the plan, which is of no use for others. */
    public Map<Integer, Value> assumed() {
        return assumed;
    }

    Type type(int index) {
        if (values != null && index >= values.size()) {
            throw Errors.of("42P02", "there is no parameter $" + (index + 1));
        }
        while (types.size() <= index) {
            types.add(Type.UNKNOWN);
        }
        return types.get(index);
    }

    void infer(int index, Type type) {
        types.set(index, type);
    }

    @Nullable
    String assume(int index) {
        if (values == null) {
            return null;
        }
        assumed.put(index, values.get(index));
        return text(values.get(index));
    }
}
