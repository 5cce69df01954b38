package sqlrelay.daemons.database;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.Value;
import sqlrelay.core.ValueType;
import sqlrelay.daemons.session.Listing;
import sqlrelay.daemons.session.Request;

/** PostgreSQL's catalog queries, whose columns are those of JDBC's metadata calls. */
public final class PostgresListings {
    /** Every query reads its arguments from this one row, so that all take the same parameters. */
    private static final String ARGUMENTS = """
            with arg as (
              select $1::text as catalog, $2::text as schema, $3::text as object, $4::text as member, $5::text as types
              where $1::text is null or $1::text in ('', pg_catalog.current_database()::text))
            """;

    /** The java.sql.Types code of the type {@code t}. */
    private static final String TYPE_CODE = """
            case when t.typcategory = 'A' then 2003 when t.typtype = 'd' then 2001 when t.typtype = 'c' then 2002
                 when t.typtype = 'e' then 12
                 else case t.typname when 'int2' then 5 when 'int4' then 4 when 'int8' then -5 when 'oid' then -5
                   when 'numeric' then 2 when 'float4' then 7 when 'float8' then 8 when 'money' then 8
                   when 'bpchar' then 1 when 'char' then 1 when 'varchar' then 12 when 'text' then 12
                   when 'name' then 12 when 'bytea' then -2 when 'bool' then -7 when 'bit' then -7 when 'date' then 91
                   when 'time' then 92 when 'timetz' then 92 when 'timestamp' then 93 when 'timestamptz' then 93
                   when 'xml' then 2009 when 'refcursor' then 2012 else 1111 end end""";

    private static final String CATALOGS = """
            select datname as "TABLE_CAT" from pg_catalog.pg_database
            where datallowconn and datname like coalesce($1::text, '%') order by 1""";

    private static final String SCHEMAS = ARGUMENTS + """
            select nspname as "TABLE_SCHEM", pg_catalog.current_database() as "TABLE_CATALOG"
            from arg, pg_catalog.pg_namespace
            where nspname like coalesce(arg.schema, '%') and nspname !~ '^pg_(toast|temp_)' order by 1""";

    private static final String TABLE_TYPES = """
            select pg_catalog.unnest(array['FOREIGN TABLE', 'MATERIALIZED VIEW', 'SEQUENCE', 'SYSTEM TABLE',
              'SYSTEM VIEW', 'TABLE', 'TEMPORARY TABLE', 'VIEW']) as "TABLE_TYPE\"""";

    private static final String TABLES = ARGUMENTS + """
            select pg_catalog.current_database() as "TABLE_CAT", nspname as "TABLE_SCHEM", relname as "TABLE_NAME",
              kind as "TABLE_TYPE", pg_catalog.obj_description(c.oid, 'pg_class') as "REMARKS",
              null::text as "TYPE_CAT", null::text as "TYPE_SCHEM", null::text as "TYPE_NAME",
              null::text as "SELF_REFERENCING_COL_NAME", null::text as "REF_GENERATION"
            from arg, pg_catalog.pg_class c join pg_catalog.pg_namespace n on n.oid = relnamespace,
              lateral (select case when nspname in ('pg_catalog', 'information_schema') then 'SYSTEM '
                                   when relpersistence = 't' and relkind in ('r', 'p') then 'TEMPORARY ' else '' end
                || case relkind when 'v' then 'VIEW' when 'm' then 'MATERIALIZED VIEW' when 'S' then 'SEQUENCE'
                                when 'f' then 'FOREIGN TABLE' else 'TABLE' end as kind) k
            where relkind in ('r', 'p', 'v', 'm', 'S', 'f') and not pg_catalog.pg_is_other_temp_schema(n.oid)
              and nspname like coalesce(arg.schema, '%') and relname like coalesce(arg.object, '%')
              and (arg.types is null or kind = any (pg_catalog.string_to_array(arg.types, ',')))
            order by 4, 2, 3""";

    /** A domain has the sizes of its base type, and an array those of its elements. */
    private static final String COLUMNS = ARGUMENTS + """
            select pg_catalog.current_database() as "TABLE_CAT", nspname as "TABLE_SCHEM", relname as "TABLE_NAME",
              attname as "COLUMN_NAME", {type code} as "DATA_TYPE", t.typname as "TYPE_NAME",
              coalesce(information_schema._pg_char_max_length(base, modifier),
                case t.typname when 'int2' then 5 when 'int4' then 10 when 'int8' then 19 when 'float4' then 8
                  when 'float8' then 17 when 'bool' then 1
                  else information_schema._pg_numeric_precision(base, modifier) end) as "COLUMN_SIZE",
              null::int as "BUFFER_LENGTH",
              coalesce(information_schema._pg_numeric_scale(base, modifier),
                information_schema._pg_datetime_precision(base, modifier)) as "DECIMAL_DIGITS",
              10 as "NUM_PREC_RADIX", case when required then 0 else 1 end as "NULLABLE",
              pg_catalog.col_description(c.oid, attnum) as "REMARKS", initial as "COLUMN_DEF",
              null::int as "SQL_DATA_TYPE", null::int as "SQL_DATETIME_SUB",
              information_schema._pg_char_octet_length(atttypid, atttypmod) as "CHAR_OCTET_LENGTH",
              (select pg_catalog.count(*)::int from pg_catalog.pg_attribute b
               where b.attrelid = c.oid and b.attnum between 1 and a.attnum and not b.attisdropped) as "ORDINAL_POSITION",
              case when required then 'NO' else 'YES' end as "IS_NULLABLE",
              null::text as "SCOPE_CATALOG", null::text as "SCOPE_SCHEMA", null::text as "SCOPE_TABLE",
              case when t.typtype = 'd' then (select {type code} from pg_catalog.pg_type t where t.oid = base)::int2 end
                as "SOURCE_DATA_TYPE",
              case when attidentity <> '' or initial like 'nextval(%' then 'YES' else 'NO' end as "IS_AUTOINCREMENT",
              case when attgenerated <> '' then 'YES' else 'NO' end as "IS_GENERATEDCOLUMN"
            from arg, pg_catalog.pg_class c join pg_catalog.pg_namespace n on n.oid = relnamespace
              join pg_catalog.pg_attribute a on attrelid = c.oid join pg_catalog.pg_type t on t.oid = atttypid
              left join pg_catalog.pg_attrdef on adrelid = c.oid and adnum = attnum,
              lateral (select attnotnull or t.typnotnull as required,
                pg_catalog.pg_get_expr(adbin, adrelid) as initial,
                case when t.typtype = 'd' then t.typbasetype when t.typcategory = 'A' then t.typelem else atttypid end
                  as base,
                case when t.typtype = 'd' then t.typtypmod else atttypmod end as modifier) x
            where relkind in ('r', 'p', 'v', 'm', 'f') and attnum > 0 and not attisdropped
              and not pg_catalog.pg_is_other_temp_schema(n.oid) and nspname like coalesce(arg.schema, '%')
              and relname like coalesce(arg.object, '%') and attname like coalesce(arg.member, '%')
            order by 2, 3, attnum""";

    private static final String PRIMARY_KEYS = ARGUMENTS + """
            select pg_catalog.current_database() as "TABLE_CAT", nspname as "TABLE_SCHEM", relname as "TABLE_NAME",
              attname as "COLUMN_NAME", key.place::int2 as "KEY_SEQ", conname as "PK_NAME"
            from arg, pg_catalog.pg_constraint join pg_catalog.pg_class c on c.oid = conrelid
              join pg_catalog.pg_namespace n on n.oid = relnamespace
              cross join pg_catalog.unnest(conkey) with ordinality key(number, place)
              join pg_catalog.pg_attribute on attrelid = c.oid and attnum = key.number
            where contype = 'p' and not pg_catalog.pg_is_other_temp_schema(n.oid)
              and (arg.schema is null or nspname = arg.schema) and (arg.object is null or relname = arg.object)
            order by 2, 3, 5""";

    private static final String FOREIGN_KEYS = ARGUMENTS + """
            select pg_catalog.current_database() as "PKTABLE_CAT", pn.nspname as "PKTABLE_SCHEM",
              pc.relname as "PKTABLE_NAME", pa.attname as "PKCOLUMN_NAME",
              pg_catalog.current_database() as "FKTABLE_CAT", fn.nspname as "FKTABLE_SCHEM",
              fc.relname as "FKTABLE_NAME", fa.attname as "FKCOLUMN_NAME", key.place::int2 as "KEY_SEQ",
              (pg_catalog.strpos('crnad', confupdtype::text) - 1)::int2 as "UPDATE_RULE",
              (pg_catalog.strpos('crnad', confdeltype::text) - 1)::int2 as "DELETE_RULE",
              conname as "FK_NAME", i.relname as "PK_NAME",
              (case when condeferred then 5 when condeferrable then 6 else 7 end)::int2 as "DEFERRABILITY"
            from arg, pg_catalog.pg_constraint
              join pg_catalog.pg_class fc on fc.oid = conrelid join pg_catalog.pg_namespace fn on fn.oid = fc.relnamespace
              join pg_catalog.pg_class pc on pc.oid = confrelid join pg_catalog.pg_namespace pn on pn.oid = pc.relnamespace
              join pg_catalog.pg_class i on i.oid = conindid
              cross join rows from (pg_catalog.unnest(conkey), pg_catalog.unnest(confkey))
                with ordinality key(child, parent, place)
              join pg_catalog.pg_attribute fa on fa.attrelid = fc.oid and fa.attnum = key.child
              join pg_catalog.pg_attribute pa on pa.attrelid = pc.oid and pa.attnum = key.parent
            where contype = 'f' and not pg_catalog.pg_is_other_temp_schema(fn.oid)
            """;

    private static final String IMPORTED_KEYS = FOREIGN_KEYS + """
            and (arg.schema is null or fn.nspname = arg.schema) and (arg.object is null or fc.relname = arg.object)
            order by 2, 3, 12, 9""";

    private static final String EXPORTED_KEYS = FOREIGN_KEYS + """
            and (arg.schema is null or pn.nspname = arg.schema) and (arg.object is null or pc.relname = arg.object)
            order by 6, 7, 12, 9""";

    private static final String INDEX_INFO = ARGUMENTS + """
            select pg_catalog.current_database() as "TABLE_CAT", nspname as "TABLE_SCHEM", c.relname as "TABLE_NAME",
              not indisunique as "NON_UNIQUE", null::text as "INDEX_QUALIFIER", i.relname as "INDEX_NAME",
              (case when indisclustered then 1 when amname = 'hash' then 2 else 3 end)::int2 as "TYPE",
              place::int2 as "ORDINAL_POSITION",
              coalesce(attname::text, pg_catalog.pg_get_indexdef(i.oid, place, true)) as "COLUMN_NAME",
              case when amname <> 'btree' then null when indoption[place - 1] & 1 = 1 then 'D' else 'A' end as "ASC_OR_DESC",
              greatest(i.reltuples, 0)::int8 as "CARDINALITY", i.relpages::int8 as "PAGES",
              pg_catalog.pg_get_expr(indpred, indrelid) as "FILTER_CONDITION"
            from arg, pg_catalog.pg_index join pg_catalog.pg_class c on c.oid = indrelid
              join pg_catalog.pg_namespace n on n.oid = c.relnamespace
              join pg_catalog.pg_class i on i.oid = indexrelid join pg_catalog.pg_am m on m.oid = i.relam
              cross join pg_catalog.generate_series(1, indnkeyatts) place
              left join pg_catalog.pg_attribute on attrelid = c.oid and attnum = indkey[place - 1]
            where not pg_catalog.pg_is_other_temp_schema(n.oid)
              and (arg.schema is null or nspname = arg.schema) and (arg.object is null or c.relname = arg.object)
            order by 4, 7, 6, 8""";

    private static final String PROCEDURES = ARGUMENTS + """
            select pg_catalog.current_database() as "PROCEDURE_CAT", nspname as "PROCEDURE_SCHEM",
              proname as "PROCEDURE_NAME", null::text as "RESERVED1", null::text as "RESERVED2",
              null::text as "RESERVED3", pg_catalog.obj_description(p.oid, 'pg_proc') as "REMARKS",
              (case when prokind = 'p' or prorettype = 2278 then 1 else 2 end)::int2 as "PROCEDURE_TYPE",
              proname || '_' || p.oid as "SPECIFIC_NAME"
            from arg, pg_catalog.pg_proc p join pg_catalog.pg_namespace n on n.oid = pronamespace
            where prokind in ('p', 'f') and nspname like coalesce(arg.schema, '%')
              and proname like coalesce(arg.object, '%')
            order by 2, 3, 9""";

    private static final String PROCEDURE_COLUMNS = ARGUMENTS + """
            select pg_catalog.current_database() as "PROCEDURE_CAT", nspname as "PROCEDURE_SCHEM",
              proname as "PROCEDURE_NAME", label as "COLUMN_NAME",
              (case proargmodes[place] when 'o' then 4 when 'b' then 2 when 't' then 3 else 1 end)::int2 as "COLUMN_TYPE",
              {type code} as "DATA_TYPE", t.typname as "TYPE_NAME", null::int as "PRECISION", null::int as "LENGTH",
              null::int2 as "SCALE", null::int2 as "RADIX", 2::int2 as "NULLABLE", null::text as "REMARKS",
              null::text as "COLUMN_DEF", null::int as "SQL_DATA_TYPE", null::int as "SQL_DATETIME_SUB",
              null::int as "CHAR_OCTET_LENGTH", place::int as "ORDINAL_POSITION", ''::text as "IS_NULLABLE",
              proname || '_' || p.oid as "SPECIFIC_NAME"
            from arg, pg_catalog.pg_proc p join pg_catalog.pg_namespace n on n.oid = pronamespace
              cross join pg_catalog.unnest(coalesce(proallargtypes, proargtypes::oid[])) with ordinality a(type, place)
              join pg_catalog.pg_type t on t.oid = a.type,
              lateral (select coalesce(proargnames[place], '') as label) x
            where prokind in ('p', 'f') and nspname like coalesce(arg.schema, '%')
              and proname like coalesce(arg.object, '%') and label like coalesce(arg.member, '%')
            order by 2, 3, 20, 18""";

    private static final String TYPE_INFO = ARGUMENTS + """
            select t.typname as "TYPE_NAME", {type code} as "DATA_TYPE",
              case t.typname when 'int2' then 5 when 'int4' then 10 when 'int8' then 19 when 'numeric' then 1000
                when 'float4' then 8 when 'float8' then 17 when 'varchar' then 10485760 when 'bpchar' then 10485760
                else 0 end as "PRECISION",
              quote as "LITERAL_PREFIX", quote as "LITERAL_SUFFIX",
              case when t.typname = 'numeric' then 'precision,scale' when typmodin = 0 then null
                when typcategory in ('S', 'V') then 'length' else 'precision' end as "CREATE_PARAMS",
              (case when typnotnull then 0 else 1 end)::int2 as "NULLABLE", typcategory = 'S' as "CASE_SENSITIVE",
              3::int2 as "SEARCHABLE", typcategory <> 'N' as "UNSIGNED_ATTRIBUTE", false as "FIXED_PREC_SCALE",
              false as "AUTO_INCREMENT", pg_catalog.format_type(t.oid, null) as "LOCAL_TYPE_NAME",
              0::int2 as "MINIMUM_SCALE", (case when t.typname = 'numeric' then 1000 else 0 end)::int2 as "MAXIMUM_SCALE",
              null::int as "SQL_DATA_TYPE", null::int as "SQL_DATETIME_SUB", 10 as "NUM_PREC_RADIX"
            from arg, pg_catalog.pg_type t,
              lateral (select case when typcategory not in ('N', 'B') then '''' end as quote) q
            where typtype in ('b', 'd', 'e', 'r') and typcategory <> 'A' and pg_catalog.pg_type_is_visible(t.oid)
              and (arg.object is null or t.typname like arg.object or pg_catalog.format_type(t.oid, null) like arg.object)
            order by 2, 1""";

    private PostgresListings() {}

    public static Request request(Listing listing) {
        return switch (listing.kind()) {
            case CATALOGS -> Request.of(CATALOGS, texts(listing.catalog()));
            case TABLE_TYPES -> Request.of(TABLE_TYPES);
            case SCHEMAS -> bind(SCHEMAS, listing);
            case TABLES -> bind(TABLES, listing);
            case COLUMNS -> bind(COLUMNS, listing);
            case PRIMARY_KEYS -> bind(PRIMARY_KEYS, listing);
            case IMPORTED_KEYS -> bind(IMPORTED_KEYS, listing);
            case EXPORTED_KEYS -> bind(EXPORTED_KEYS, listing);
            case INDEX_INFO -> bind(INDEX_INFO, listing);
            case PROCEDURES -> bind(PROCEDURES, listing);
            case PROCEDURE_COLUMNS -> bind(PROCEDURE_COLUMNS, listing);
            case TYPE_INFO -> bind(TYPE_INFO, listing);
        };
    }

    private static Request bind(String sql, Listing listing) {
        String types = listing.tableTypes().isEmpty() ? null : String.join(",", listing.tableTypes());
        return Request.of(
                sql.replace("{type code}", TYPE_CODE),
                texts(listing.catalog(), listing.schema(), listing.object(), listing.member(), types));
    }

    private static List<Value> texts(@Nullable String... arguments) {
        return Stream.of(arguments).map(text -> Value.of(ValueType.TEXT, text)).toList();
    }
}
