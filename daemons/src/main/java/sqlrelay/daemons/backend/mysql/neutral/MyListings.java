package sqlrelay.daemons.backend.mysql.neutral;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.Value;
import sqlrelay.core.ValueType;
import sqlrelay.daemons.session.Listing;
import sqlrelay.daemons.session.Request;

/** MySQL's catalog queries, whose columns are those of JDBC's metadata calls. Its databases are the catalogs. */
final class MyListings {
    /** Each type's name, java.sql.Types code and greatest size. */
    private static final List<String> TYPES = List.of(
            "BIT -7 64",
            "TINYINT -6 3",
            "BIGINT -5 19",
            "BLOB -4 65535",
            "LONGBLOB -4 2147483647",
            "MEDIUMBLOB -4 16777215",
            "TINYBLOB -3 255",
            "VARBINARY -3 65535",
            "BINARY -2 255",
            "JSON -1 2147483647",
            "LONGTEXT -1 2147483647",
            "MEDIUMTEXT -1 16777215",
            "TEXT -1 65535",
            "CHAR 1 255",
            "DECIMAL 3 65",
            "INT 4 10",
            "INTEGER 4 10",
            "MEDIUMINT 4 7",
            "SMALLINT 5 5",
            "YEAR 5 4",
            "FLOAT 7 10",
            "DOUBLE 8 17",
            "VARCHAR 12 65535",
            "TINYTEXT 12 255",
            "ENUM 12 65535",
            "SET 12 64",
            "DATE 91 10",
            "TIME 92 17",
            "DATETIME 93 26",
            "TIMESTAMP 93 26");

    private static final String NO_TEXT = "cast(null as char)";
    private static final String NO_NUMBER = "cast(null as signed)";
    private static final String TYPE_CODE = TYPES.stream()
            .map(type -> type.split(" ", -1))
            .map(type -> "when '" + type[0] + "' then " + type[1])
            .collect(Collectors.joining(" ", "case upper(data_type) ", " else 1111 end"));

    /** A time's size counts its characters. */
    private static final String SIZE = """
            cast(coalesce(least(character_maximum_length, 2147483647), numeric_precision,
              case data_type when 'date' then 10 when 'year' then 4 when 'time' then 10 else 19 end
                + if(datetime_precision > 0, datetime_precision + 1, 0)) as signed)""";

    private static final String TABLE_KIND =
            "case table_type when 'BASE TABLE' then 'TABLE' when 'SYSTEM VERSIONED' then 'TABLE' else table_type end";

    private static final String TABLES = """
            select table_schema as TABLE_CAT, {text} as TABLE_SCHEM, table_name as TABLE_NAME, {kind} as TABLE_TYPE,
              table_comment as REMARKS, {text} as TYPE_CAT, {text} as TYPE_SCHEM, {text} as TYPE_NAME,
              {text} as SELF_REFERENCING_COL_NAME, {text} as REF_GENERATION
            from information_schema.tables where true""";

    private static final String COLUMNS = """
            select table_schema as TABLE_CAT, {text} as TABLE_SCHEM, table_name as TABLE_NAME,
              column_name as COLUMN_NAME, {code} as DATA_TYPE,
              concat(upper(data_type), if(numeric_precision > 0 and column_type like '% unsigned%', ' UNSIGNED', ''))
                as TYPE_NAME,
              {size} as COLUMN_SIZE, {number} as BUFFER_LENGTH,
              cast(coalesce(numeric_scale, datetime_precision) as signed) as DECIMAL_DIGITS, 10 as NUM_PREC_RADIX,
              is_nullable = 'YES' as NULLABLE, column_comment as REMARKS, nullif(column_default, 'NULL') as COLUMN_DEF,
              {number} as SQL_DATA_TYPE, {number} as SQL_DATETIME_SUB,
              cast(least(character_octet_length, 2147483647) as signed) as CHAR_OCTET_LENGTH,
              cast(ordinal_position as signed) as ORDINAL_POSITION, is_nullable as IS_NULLABLE, {text} as SCOPE_CATALOG,
              {text} as SCOPE_SCHEMA, {text} as SCOPE_TABLE, {number} as SOURCE_DATA_TYPE,
              if(extra like '%auto_increment%', 'YES', 'NO') as IS_AUTOINCREMENT,
              if(generation_expression <> '', 'YES', 'NO') as IS_GENERATEDCOLUMN
            from information_schema.columns where true""";

    private static final String PRIMARY_KEYS = """
            select table_schema as TABLE_CAT, {text} as TABLE_SCHEM, table_name as TABLE_NAME,
              column_name as COLUMN_NAME, seq_in_index as KEY_SEQ, index_name as PK_NAME
            from information_schema.statistics where index_name = 'PRIMARY'""";

    private static final String FOREIGN_KEYS = """
            select k.referenced_table_schema as PKTABLE_CAT, {text} as PKTABLE_SCHEM,
              k.referenced_table_name as PKTABLE_NAME, k.referenced_column_name as PKCOLUMN_NAME,
              k.table_schema as FKTABLE_CAT, {text} as FKTABLE_SCHEM, k.table_name as FKTABLE_NAME,
              k.column_name as FKCOLUMN_NAME, k.ordinal_position as KEY_SEQ,
              field(update_rule, {rules}) - 1 as UPDATE_RULE, field(delete_rule, {rules}) - 1 as DELETE_RULE,
              k.constraint_name as FK_NAME, unique_constraint_name as PK_NAME, 7 as DEFERRABILITY
            from information_schema.key_column_usage k join information_schema.referential_constraints r
              on r.constraint_schema = k.constraint_schema and r.constraint_name = k.constraint_name
                and r.table_name = k.table_name
            where k.referenced_table_name is not null""";

    private static final String INDEXES = """
            select table_schema as TABLE_CAT, {text} as TABLE_SCHEM, table_name as TABLE_NAME,
              non_unique as NON_UNIQUE, table_schema as INDEX_QUALIFIER, index_name as INDEX_NAME, 3 as TYPE,
              seq_in_index as ORDINAL_POSITION, column_name as COLUMN_NAME, collation as ASC_OR_DESC,
              cardinality as CARDINALITY, {number} as PAGES, {text} as FILTER_CONDITION
            from information_schema.statistics where true""";

    private static final String PROCEDURES = """
            select routine_schema as PROCEDURE_CAT, {text} as PROCEDURE_SCHEM, routine_name as PROCEDURE_NAME,
              {text} as RESERVED1, {text} as RESERVED2, {text} as RESERVED3, routine_comment as REMARKS,
              field(routine_type, 'PROCEDURE', 'FUNCTION') as PROCEDURE_TYPE, specific_name as SPECIFIC_NAME
            from information_schema.routines where true""";

    private static final String PARAMETERS = """
            select specific_schema as PROCEDURE_CAT, {text} as PROCEDURE_SCHEM, specific_name as PROCEDURE_NAME,
              parameter_name as COLUMN_NAME,
              case parameter_mode when 'IN' then 1 when 'INOUT' then 2 when 'OUT' then 4 else 5 end as COLUMN_TYPE,
              {code} as DATA_TYPE, upper(data_type) as TYPE_NAME, {size} as `PRECISION`, {size} as LENGTH,
              cast(coalesce(numeric_scale, datetime_precision) as signed) as SCALE, 10 as RADIX, 2 as NULLABLE,
              {text} as REMARKS, {text} as COLUMN_DEF, {number} as SQL_DATA_TYPE, {number} as SQL_DATETIME_SUB,
              character_octet_length as CHAR_OCTET_LENGTH, ordinal_position as ORDINAL_POSITION, '' as IS_NULLABLE,
              specific_name as SPECIFIC_NAME
            from information_schema.parameters where true""";

    private static final String TYPE_LIST = """
            select name as TYPE_NAME, code as DATA_TYPE, size as `PRECISION`,
              if(code in (-6, -5, 3, 4, 5, 7, 8), '', '''') as LITERAL_PREFIX,
              if(code in (-6, -5, 3, 4, 5, 7, 8), '', '''') as LITERAL_SUFFIX,
              case when code = 3 then '(M,D)' when name like '%CHAR' or name like '%BINARY' then '(M)' else '' end
                as CREATE_PARAMS,
              1 as NULLABLE, code between -4 and -2 as CASE_SENSITIVE, 3 as SEARCHABLE, 0 as UNSIGNED_ATTRIBUTE,
              0 as FIXED_PREC_SCALE, name like '%INT%' and code <> 12 as `AUTO_INCREMENT`, name as LOCAL_TYPE_NAME,
              0 as MINIMUM_SCALE, case when code = 3 then 30 when code > 91 then 6 else 0 end as MAXIMUM_SCALE,
              {number} as SQL_DATA_TYPE, {number} as SQL_DATETIME_SUB, 10 as NUM_PREC_RADIX
            from ({types}) types where true""";

    private final StringBuilder sql;
    private final List<Value> values = new ArrayList<>();

    private MyListings(String select) {
        sql = new StringBuilder(select.replace("{text}", NO_TEXT)
                .replace("{number}", NO_NUMBER)
                .replace("{code}", TYPE_CODE)
                .replace("{size}", SIZE)
                .replace("{kind}", TABLE_KIND)
                .replace("{rules}", "'CASCADE', 'RESTRICT', 'SET NULL', 'NO ACTION', 'SET DEFAULT'"));
    }

    static Request request(Listing asked) {
        return switch (asked.kind()) {
            case CATALOGS ->
                new MyListings("select schema_name as TABLE_CAT from information_schema.schemata where true")
                        .and("schema_name like", asked.catalog())
                        .by("1");
            case SCHEMAS ->
                new MyListings("select {text} as TABLE_SCHEM, {text} as TABLE_CATALOG from dual where false").by("1");
            case TABLE_TYPES ->
                new MyListings("select 'SYSTEM VIEW' as TABLE_TYPE union select 'TABLE' union select 'VIEW'").by("1");
            case TABLES ->
                in(TABLES, "table_schema", asked)
                        .and("table_name like", asked.object())
                        .ofTypes(asked.tableTypes())
                        .by("4, 1, 3");
            case COLUMNS ->
                in(COLUMNS, "table_schema", asked)
                        .and("table_name like", asked.object())
                        .and("column_name like", asked.member())
                        .by("1, 3, 17");
            case PRIMARY_KEYS ->
                in(PRIMARY_KEYS, "table_schema", asked)
                        .and("table_name =", asked.object())
                        .by("1, 3, 5");
            case IMPORTED_KEYS ->
                in(FOREIGN_KEYS, "k.table_schema", asked)
                        .and("k.table_name =", asked.object())
                        .by("1, 3, 12, 9");
            case EXPORTED_KEYS ->
                in(FOREIGN_KEYS, "k.referenced_table_schema", asked)
                        .and("k.referenced_table_name =", asked.object())
                        .by("5, 7, 12, 9");
            case INDEX_INFO ->
                in(INDEXES, "table_schema", asked)
                        .and("table_name =", asked.object())
                        .by("3, 4, 6, 8");
            case PROCEDURES ->
                in(PROCEDURES, "routine_schema", asked)
                        .and("routine_name like", asked.object())
                        .by("1, 3");
            case PROCEDURE_COLUMNS ->
                in(PARAMETERS, "specific_schema", asked)
                        .and("specific_name like", asked.object())
                        .and("coalesce(parameter_name, '') like", asked.member())
                        .by("1, 3, 18");
            case TYPE_INFO ->
                new MyListings(TYPE_LIST.replace("{types}", typeRows()))
                        .and("name like", asked.object())
                        .by("2");
        };
    }

    /** Without a catalog, the current database is meant, or all of them if there is none. */
    private static MyListings in(String select, String column, Listing asked) {
        MyListings listing = new MyListings(select);
        if (asked.catalog() == null || asked.catalog().isEmpty()) {
            listing.sql.append(" and (database() is null or %s = database())".formatted(column));
            return listing;
        }
        return listing.and(column + " =", asked.catalog());
    }

    private static String typeRows() {
        return TYPES.stream()
                .map(type -> "select '%s' as name, %s as code, %s as size".formatted((Object[]) type.split(" ", -1)))
                .collect(Collectors.joining(" union all "));
    }

    private MyListings and(String test, @Nullable String value) {
        if (value != null) {
            sql.append(" and ").append(test).append(" ?");
            values.add(Value.of(ValueType.VARCHAR, value));
        }
        return this;
    }

    private MyListings ofTypes(List<String> types) {
        if (!types.isEmpty()) {
            sql.append(" and %s in (%s)"
                    .formatted(TABLE_KIND, String.join(", ", Collections.nCopies(types.size(), "?"))));
            types.forEach(type -> values.add(Value.of(ValueType.VARCHAR, type)));
        }
        return this;
    }

    private Request by(String order) {
        return Request.of(sql + " order by " + order, values);
    }
}
