package sqlrelay.daemons.frontend.sqlrclient;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import sqlrelay.client.ListKind;
import sqlrelay.core.Column;
import sqlrelay.core.ValueType;
import sqlrelay.daemons.database.Database;
import sqlrelay.daemons.frontend.sqlrclient.SessionAccess.Table;
import sqlrelay.daemons.session.ArrayRow;
import sqlrelay.daemons.session.Row;

/** The sets of columns that a list can be asked for in. */
enum ListLayout {
    /** The listing as it is. */
    NATIVE,
    /** What the client library's ordinary calls ask for. */
    MYSQL,
    ODBC,
    JDBC;

    private static final Set<String> SIZED_TYPES = Set.of("1", "12", "-1", "-2", "-3", "-4", "-9", "-15", "-16");
    private static final Set<String> NUMERIC_TYPES = Set.of("2", "3", "4", "5", "6", "7", "8", "-5", "-6");
    private static final String RETURN_VALUE = "5";

    static ListLayout of(int number, Dialect dialect) {
        if (number == 1) {
            return MYSQL;
        }
        int odbc = dialect.isOld() ? 2 : 3;
        if (number == odbc) {
            return ODBC;
        }
        return number > odbc ? JDBC : NATIVE;
    }

    boolean coversAllSchemas() {
        return this == ODBC || this == JDBC;
    }

    Table arrange(ListKind kind, Table listed, Database database, Set<String> keyColumns) {
        if (this == NATIVE || this == JDBC) {
            return listed;
        }
        List<Column> columns = new ArrayList<>();
        List<Function<Row, @Nullable String>> sources = new ArrayList<>();
        for (String field : (this == MYSQL ? mysqlFields(kind) : odbcFields(kind)).split("\\s+", -1)) {
            String[] parts = field.split("[=:]", -1);
            int index = parts.length > 1 ? Integer.parseInt(parts[1]) : Integer.MAX_VALUE;
            Column from = index < listed.columns().size() ? listed.columns().get(index) : null;
            columns.add(
                    from == null || parts.length > 2
                            ? Column.of(parts[0], ValueType.VARCHAR)
                            : new Column(
                                    parts[0], "", from.type(), from.typeName(), from.length(), 0, 0, from.flags()));
            String rule = parts.length > 2 ? parts[2] : "";
            sources.add(row -> apply(rule, from == null ? null : row.text(index), row, database, keyColumns));
        }
        List<Row> rows = new ArrayList<>();
        for (Row row : listed.rows()) {
            if (this == ODBC || !isLeftOut(kind, row)) {
                rows.add(ArrayRow.ofTexts(
                        sources.stream().map(source -> source.apply(row)).toArray(String[]::new)));
            }
        }
        return new Table(columns, rows);
    }

    /** A field is its name; then the listing's column that it comes from, if any; then a rule of {@link #apply}. */
    private static String mysqlFields(ListKind kind) {
        return switch (kind) {
            case CATALOGS, SCHEMAS -> "Database=0";
            case TABLE_TYPES -> "table_type=0";
            case TABLES -> "Tables_in_xxx=2";
            case COLUMNS -> """
                    column_name=3 data_type=5:type character_maximum_length=6:sized numeric_precision=6:numeric
                    numeric_scale=8:numeric is_nullable=17 column_key=3:key column_default=12 extra=22:extra""";
            case PRIMARY_KEYS -> """
                    table=2 non_unique=2:zero key_name=5 seq_in_index=4 column_name=3 collation cardinality sub_part
                    packed null index_type comment index_comment""";
            case INDEX_INFO -> """
                    table=2 non_unique=3:boolean key_name=5 seq_in_index=7 column_name=8 collation=9:order
                    cardinality=10 sub_part packed null index_type=6 comment index_comment""";
            case PROCEDURES -> "routine_catalog=0 routine_schema=1 routine_name=2 data_type";
            case PROCEDURE_COLUMNS -> """
                    parameter_name=3 parameter_mode=4 data_type=6:type character_maximum_length=8
                    ordinal_position=17""";
            case TYPE_INFO -> """
                    type_name=0 data_type=1 precision=2 literal_prefix=3 literal_suffix=4 create_params=5 nullable=6
                    case_sensitive=7:bit searchable=8 unsigned_attribute=9:bit fixed_prec_scale=10:bit
                    auto_increment=11:bit local_type_name=12 minumum_scale=13 maxiumm_scale=14 sql_data_type=15
                    sql_datetime_sub=16 num_prec_radix=17 interval_precision""";
            case IMPORTED_KEYS, EXPORTED_KEYS -> throw new IllegalArgumentException(kind + " has no command");
        };
    }

    private static String odbcFields(ListKind kind) {
        return switch (kind) {
            case CATALOGS -> "TABLE_CAT=0 TABLE_SCHEM TABLE_NAME TABLE_TYPE REMARKS";
            case SCHEMAS -> "TABLE_CAT TABLE_SCHEM=0 TABLE_NAME TABLE_TYPE REMARKS";
            case TABLE_TYPES -> "TABLE_CAT TABLE_SCHEM TABLE_NAME TABLE_TYPE=0 REMARKS";
            case TABLES -> "TABLE_CAT=0 TABLE_SCHEM=1 TABLE_NAME=2 TABLE_TYPE=3 REMARKS=4";
            case COLUMNS -> """
                    TABLE_CAT=0 TABLE_SCHEM=1 TABLE_NAME=2 COLUMN_NAME=3 DATA_TYPE=4 TYPE_NAME=5 COLUMN_SIZE=6
                    BUFFER_LENGTH=7 DECIMAL_DIGITS=8 NUM_PREC_RADIX=9 NULLABLE=10 REMARKS=11 COLUMN_DEF=12
                    SQL_DATA_TYPE=4 SQL_DATETIME_SUB=14 CHAR_OCTET_LENGTH=15 ORDINAL_POSITION=16 IS_NULLABLE=17""";
            case PRIMARY_KEYS -> "TABLE_CAT=0 TABLE_SCHEM=1 TABLE_NAME=2 COLUMN_NAME=3 KEY_SEQ=4 PK_NAME=5";
            case INDEX_INFO -> """
                    TABLE_CAT=0 TABLE_SCHEM=1 TABLE_NAME=2 NON_UNIQUE=3:bit INDEX_QUALIFIER=4 INDEX_NAME=5 TYPE=6
                    ORDINAL_POSITION=7 COLUMN_NAME=8 ASC_OR_DESC=9 CARDINALITY=10 PAGES=11 FILTER_CONDITION=12""";
            case PROCEDURES -> """
                    PROCEDURE_CAT=0 PROCEDURE_SCHEM=1 PROCEDURE_NAME=2 NUM_INPUT_PARAMS NUM_OUTPUT_PARAMS
                    NUM_RESULT_SETS REMARKS=6 PROCEDURE_TYPE=7""";
            case PROCEDURE_COLUMNS -> """
                    PROCEDURE_CAT=0 PROCEDURE_SCHEM=1 PROCEDURE_NAME=2 COLUMN_NAME=3 COLUMN_TYPE=4 DATA_TYPE=5
                    TYPE_NAME=6 COLUMN_SIZE=7 BUFFER_LENGTH=8 DECIMAL_DIGITS=9 NUM_PREC_RADIX=10 NULLABLE=11
                    REMARKS=12 COLUMN_DEF=13 SQL_DATA_TYPE=5 SQL_DATETIME_SUB=15 CHAR_OCTET_LENGTH=16
                    ORDINAL_POSITION=17 IS_NULLABLE=18""";
            case TYPE_INFO -> """
                    TYPE_NAME=0 DATA_TYPE=1 COLUMN_SIZE=2 LITERAL_PREFIX=3 LITERAL_SUFFIX=4 CREATE_PARAMS=5 NULLABLE=6
                    CASE_SENSITIVE=7:bit SEARCHABLE=8 UNSIGNED_ATTRIBUTE=9:bit FIXED_PREC_SCALE=10:bit
                    AUTO_UNIQUE_VALUE=11:bit LOCAL_TYPE_NAME=12 MINIMUM_SCALE=13 MAXIMUM_SCALE=14 SQL_DATA_TYPE=1
                    SQL_DATETIME_SUB=16 NUM_PREC_RADIX=17 INTERVAL_PRECISION""";
            case IMPORTED_KEYS, EXPORTED_KEYS -> throw new IllegalArgumentException(kind + " has no command");
        };
    }

    private static @Nullable String apply(
            String rule, @Nullable String value, Row row, Database database, Set<String> keyColumns) {
        boolean isTrue = value != null && (value.startsWith("t") || value.equals("1") || value.equals("YES"));
        return switch (rule) {
            case "" -> value;
            case "type" -> value == null ? null : TypeNames.declared(value, database);
            case "sized" -> SIZED_TYPES.contains(String.valueOf(row.text(4))) ? value : null;
            case "numeric" -> NUMERIC_TYPES.contains(String.valueOf(row.text(4))) ? value : null;
            case "key" -> value != null && keyColumns.contains(value) ? "PRI" : "";
            case "extra" -> isTrue ? "auto_increment" : "";
            case "zero" -> "0";
            case "order" -> value == null ? "A" : value;
            case "bit" -> isTrue ? "1" : "0";
            case "boolean" -> {
                if (database == Database.MYSQL) {
                    yield Boolean.toString(isTrue);
                }
                yield database == Database.POSTGRESQL ? value : apply("bit", value, row, database, keyColumns);
            }
            default -> throw new IllegalArgumentException("no rule " + rule);
        };
    }

    /** A table's statistics are no index, and a function's result is no parameter. */
    private static boolean isLeftOut(ListKind kind, Row row) {
        return (kind == ListKind.INDEX_INFO && row.length(5) < 0)
                || (kind == ListKind.PROCEDURE_COLUMNS && RETURN_VALUE.equals(row.text(4)));
    }
}
