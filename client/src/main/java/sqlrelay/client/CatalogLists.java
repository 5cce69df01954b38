package sqlrelay.client;

import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import sqlrelay.client.CursorSlots.Slot;
import sqlrelay.client.protocol.Command;
import sqlrelay.client.wire.WireOutput;

/** Lists of what a database holds. A pattern is SQL's {@code LIKE}; an empty one matches everything. */
public final class CatalogLists {
    public static final int TABLES = 1;
    public static final int VIEWS = 2;
    public static final int ALIASES = 4;
    public static final int SYNONYMS = 8;

    private static final int ALL_KINDS = TABLES | VIEWS | ALIASES | SYNONYMS;

    /** Which columns the {@code get...List} methods give. */
    public enum Layout {
        NATIVE,
        /** The default, which covers the current database and schema. */
        MYSQL,
        ODBC,
        JDBC
    }

    private final RelayCursor cursor;
    private final RelayConnection connection;
    private Layout layout = Layout.MYSQL;

    CatalogLists(RelayCursor cursor, RelayConnection connection) {
        this.cursor = cursor;
        this.connection = connection;
    }

    public CatalogLists layout(Layout layout) {
        this.layout = layout;
        return this;
    }

    public RelayResult getDatabaseList(String pattern) {
        return plain(isRecent() ? Command.LIST_DATABASES : Command.LIST_CATALOGS, pattern);
    }

    public RelayResult getCatalogList(String pattern) {
        return plain(Command.LIST_CATALOGS, pattern);
    }

    public RelayResult getSchemaList(String pattern) {
        return plain(Command.LIST_SCHEMAS, pattern);
    }

    public RelayResult getTableTypeList() {
        return plain(Command.LIST_TABLE_TYPES, "");
    }

    public RelayResult getTableList(String pattern) {
        return getTableList(pattern, ALL_KINDS);
    }

    /** For a sum of {@link #TABLES}, {@link #VIEWS}, {@link #ALIASES} and {@link #SYNONYMS}. */
    public RelayResult getTableList(String pattern, int kinds) {
        Slot slot = start(Command.LIST_TABLES, pattern);
        slot.link().out.u16(kinds);
        return cursor.runList(slot);
    }

    public RelayResult getColumnList(String table, String pattern) {
        return about(Command.LIST_COLUMNS, table, pattern);
    }

    public RelayResult getPrimaryKeysList(String table, String pattern) {
        return about(Command.LIST_PRIMARY_KEYS, table, pattern);
    }

    public RelayResult getKeyAndIndexList(String table, String pattern) {
        return about(Command.LIST_INDEXES, table, pattern);
    }

    public RelayResult getProcedureList(String pattern) {
        return plain(Command.LIST_PROCEDURES, pattern);
    }

    public RelayResult getProcedureParameterList(String procedure, String pattern) {
        return about(Command.LIST_PROCEDURE_PARAMETERS, procedure, pattern);
    }

    public RelayResult getTypeInfoList(String type, String pattern) {
        return about(Command.LIST_TYPES, type, pattern);
    }

    public RelayResult getLastInsertIdList() {
        return plain(Command.LIST_LAST_INSERT_ID, "");
    }

    /**
     * A list with the arguments and columns of its {@link java.sql.DatabaseMetaData} method; null matches everything.
     *
     * @param object the table, procedure or type
     * @param member the column or parameter
     * @param tableTypes for {@link ListKind#TABLES}: the types wanted, or empty for all
     */
    public RelayResult list(
            ListKind kind,
            @Nullable String catalog,
            @Nullable String schema,
            @Nullable String object,
            @Nullable String member,
            List<String> tableTypes) {
        if (connection.settings().dialect != Dialect.EXTENDED) {
            String name = object == null ? "" : qualified(schema, object);
            CatalogLists inJdbcLayout = new CatalogLists(cursor, connection).layout(Layout.JDBC);
            return inJdbcLayout.listByBaseCommand(kind, schema, name, Objects.toString(member, ""), tableTypes);
        }
        Slot slot = start(Command.LIST);
        WireOutput out = slot.link().out;
        out.s16(kind.name()).s32(catalog).s32(schema).s32(object).s32(member).u16(tableTypes.size());
        for (String type : tableTypes) {
            out.s16(type);
        }
        return cursor.runList(slot);
    }

    private RelayResult listByBaseCommand(
            ListKind kind, @Nullable String schema, String name, String member, List<String> tableTypes) {
        return switch (kind) {
            case CATALOGS -> getCatalogList("");
            case SCHEMAS -> getSchemaList(Objects.toString(schema, ""));
            case TABLE_TYPES -> getTableTypeList();
            case TABLES -> getTableList(name, kindsOf(tableTypes));
            case COLUMNS -> getColumnList(name, member);
            case PRIMARY_KEYS -> getPrimaryKeysList(name, "");
            case INDEX_INFO -> getKeyAndIndexList(name, "");
            case PROCEDURES -> getProcedureList(name);
            case PROCEDURE_COLUMNS -> getProcedureParameterList(name, member);
            case TYPE_INFO -> getTypeInfoList(name.isEmpty() ? "*" : name, "");
            // The base protocol has no such list, and the dialect says so.
            case IMPORTED_KEYS, EXPORTED_KEYS -> plain(Command.LIST, "");
        };
    }

    private static int kindsOf(List<String> tableTypes) {
        List<String> inBitOrder = List.of("TABLE", "VIEW", "ALIAS", "SYNONYM");
        int kinds = tableTypes.isEmpty() ? ALL_KINDS : 0;
        for (String type : tableTypes) {
            kinds |= inBitOrder.contains(type) ? 1 << inBitOrder.indexOf(type) : 0;
        }
        return kinds;
    }

    private static String qualified(@Nullable String schema, String object) {
        return Stream.of(schema, object)
                .filter(part -> part != null && !part.isEmpty())
                .collect(Collectors.joining("."));
    }

    private RelayResult plain(Command command, String pattern) {
        return cursor.runList(start(command, pattern));
    }

    private RelayResult about(Command command, String object, String pattern) {
        Slot slot = start(command, pattern);
        slot.link().out.s32(object);
        return cursor.runList(slot);
    }

    private Slot start(Command command, String pattern) {
        Slot slot = start(command);
        int number =
                switch (layout) {
                    case NATIVE -> 0;
                    case MYSQL -> 1;
                    case ODBC -> isRecent() ? 3 : 2;
                    case JDBC -> isRecent() ? 4 : 3;
                };
        slot.link().out.u16(number).s32(pattern);
        return slot;
    }

    private Slot start(Command command) {
        cursor.closeResultSet();
        Slot slot = connection.link().slots.acquire(null);
        slot.writeChoice(slot.link().request(command));
        return slot;
    }

    private boolean isRecent() {
        return connection.settings().dialect.has(Command.LIST_DATABASES);
    }
}
