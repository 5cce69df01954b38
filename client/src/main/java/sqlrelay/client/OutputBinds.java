package sqlrelay.client;

import java.time.temporal.Temporal;
import java.util.List;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.Value;

/** What a statement left in its output and in/out binds. */
public final class OutputBinds {
    static final OutputBinds NONE = new OutputBinds(List.of(), List.of());

    private final List<String> names;
    private final List<Value> values;

    private OutputBinds(List<String> names, List<Value> values) {
        this.names = names;
        this.values = values;
    }

    static OutputBinds of(List<String> names, List<Value> values) {
        return names.isEmpty() ? NONE : new OutputBinds(names, values);
    }

    public List<String> names() {
        return List.copyOf(names);
    }

    public Value getOutputBind(String name) {
        int index = names.indexOf(Binds.bareName(name));
        if (index < 0 || index >= values.size()) {
            throw new RelayError(
                    ErrorKind.INVALID_INPUT,
                    "the last statement gave no output \"" + name + "\"",
                    "",
                    "Define the output bind before executing.");
        }
        return values.get(index);
    }

    /** Also for a clob. */
    public @Nullable String getOutputBindString(String name) {
        return getOutputBind(name).text();
    }

    /** NULL is 0. */
    public long getOutputBindInteger(String name) {
        String text = getOutputBindString(name);
        return text == null ? 0 : Texts.toLong(text);
    }

    /** NULL is 0. */
    public double getOutputBindDouble(String name) {
        String text = getOutputBindString(name);
        return text == null ? 0 : Texts.toDouble(text);
    }

    /** As {@link TimeTexts#parse} reads it. */
    public @Nullable Temporal getOutputBindDate(String name) {
        String text = getOutputBindString(name);
        return text == null ? null : TimeTexts.parse(text);
    }

    public byte @Nullable [] getOutputBindBlob(String name) {
        return getOutputBind(name).bytes();
    }

    /** In bytes, or -1 for NULL. */
    public int getOutputBindLength(String name) {
        byte[] bytes = getOutputBindBlob(name);
        return bytes == null ? -1 : bytes.length;
    }
}
