package sqlrelay.sqlrsh.shell;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import sqlrelay.client.Binds;
import sqlrelay.client.OutputBinds;
import sqlrelay.client.RelayCursor;
import sqlrelay.core.Value;

/** The binds that go with every statement until they are cleared, and those for the next statement alone. */
final class BindSet {
    enum Direction {
        INPUT,
        OUTPUT,
        INPUTOUTPUT,
        CURSOR
    }

    /** The value is also where an output lands, and gives its type. */
    record Bind(Direction direction, Value value) {}

    final Map<String, Bind> binds = new LinkedHashMap<>();
    boolean validates;

    private List<String> forNext = List.of();

    static String bareName(String name) {
        return name.replaceFirst("^[:@$?]", "");
    }

    List<String> forNext() {
        return forNext;
    }

    void setForNext(List<String> values) {
        forNext = values;
    }

    void applyTo(RelayCursor cursor) {
        Binds target = cursor.binds();
        binds.forEach((name, bind) -> {
            switch (bind.direction()) {
                case INPUT -> target.inputBind(name, bind.value());
                case OUTPUT -> target.defineOutputBind(name, bind.value().type());
                case INPUTOUTPUT -> target.defineInputOutputBind(name, bind.value());
                case CURSOR -> target.defineOutputBindCursor(name);
            }
        });
        for (int index = 0; index < forNext.size(); index++) {
            target.inputBind(Integer.toString(index + 1), forNext.get(index));
        }
        forNext = List.of();
        if (validates) {
            cursor.validateBinds();
        }
    }

    void takeOutputs(OutputBinds outputs) {
        for (String name : outputs.names()) {
            binds.computeIfPresent(
                    name,
                    (same, bind) -> new Bind(
                            bind.direction(), new Value(bind.value().type(), outputs.getOutputBindBlob(name))));
        }
    }
}
