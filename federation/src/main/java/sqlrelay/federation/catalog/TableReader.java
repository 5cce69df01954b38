package sqlrelay.federation.catalog;

import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.sql.Unquote;
import sqlrelay.daemons.database.Database;
import sqlrelay.federation.algebra.Dialect;
import sqlrelay.federation.algebra.Site;
import sqlrelay.federation.algebra.Table;
import sqlrelay.federation.run.Channel;
import sqlrelay.federation.value.Type;

/** Reads what one kind of database says about its tables, with the client's own rights. */
interface TableReader {
    /** Where nothing better is known. */
    double USUAL_ROWS = 50_000;

    /** The schema is empty for the session's own. */
    Optional<Table> read(Channel channel, Site site, String schema, String name);

    double size(Channel channel, Table table);

    static TableReader of(Database database) {
        return switch (Dialect.of(database)) {
            case POSTGRES -> new PostgresTables();
            case MYSQL -> new MysqlTables();
            default -> new ListedTables();
        };
    }

    /** Counts a table's rows, but no more than so many. */
    static double count(Channel channel, Table table, int most) {
        return number(
                channel.rows("SELECT COUNT(*) FROM (SELECT 1 AS one FROM " + table.sql() + " LIMIT " + most + ") t"));
    }

    static double number(List<List<@Nullable String>> rows) {
        return rows.isEmpty() || text(rows.get(0), 0).isEmpty() ? USUAL_ROWS : Double.parseDouble(text(rows.get(0), 0));
    }

    /** Empty for NULL. */
    static String text(List<@Nullable String> row, int column) {
        return Objects.toString(row.get(column), "");
    }

    /** A column of a database that ignores letter case has the name that PostgreSQL would have given it. */
    static Table.Field field(String original, Type type, boolean isNullable, String reading) {
        return new Table.Field(Unquote.lowerCase(original), original, type, isNullable, reading);
    }
}
