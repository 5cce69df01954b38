package sqlrelay.daemons.route.postgres;

import java.util.List;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.Column;
import sqlrelay.daemons.route.Text;

/** A statement that the client has sent in a Parse. Each member is given it when it first needs it. */
final class Prepared {
    final String name;
    final Text text;

    /** As declared, and once it has been described, as the client was told. 0 is unknown. */
    List<Integer> types;

    /** A member's RowDescription, with every format text. */
    byte @Nullable [] description;

    /** The columns that a policy described. */
    @Nullable
    List<Column> columns;

    /** False once the client has closed it, although a portal may still run it. */
    boolean isOpen = true;

    Prepared(String name, Text text, List<Integer> types) {
        this.name = name;
        this.text = text;
        this.types = types;
    }

    int typeOf(int parameter) {
        return parameter < types.size() ? types.get(parameter) : 0;
    }
}
