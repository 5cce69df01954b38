package sqlrelay.backupschema.archive;

import java.util.List;

/**
 * A table in terms that every database shares.
 *
 * @param title that of its {@link Definition}
 * @param schema empty where a backup covers just one
 */
public record Table(String title, String schema, String name, List<Field> columns, List<Key> keys) {
    public Table withColumns(List<Field> others) {
        return new Table(title, schema, name, others, keys);
    }

    public String label() {
        return schema.isEmpty() ? name : schema + "." + name;
    }
}
