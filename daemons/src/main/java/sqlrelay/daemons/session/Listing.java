package sqlrelay.daemons.session;

import java.util.List;
import org.jspecify.annotations.Nullable;
import sqlrelay.client.ListKind;

/**
 * A question about the catalog. The answer has the columns, in order, of the {@code java.sql.DatabaseMetaData} method
 * that the kind names, and the arguments mean what they mean there; null matches everything.
 *
 * @param object the table, procedure or type
 * @param member the column or parameter
 * @param tableTypes for {@link ListKind#TABLES}: the types wanted, or empty for all
 */
public record Listing(
        ListKind kind,
        @Nullable String catalog,
        @Nullable String schema,
        @Nullable String object,
        @Nullable String member,
        List<String> tableTypes) {}
