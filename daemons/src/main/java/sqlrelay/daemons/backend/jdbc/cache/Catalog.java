package sqlrelay.daemons.backend.jdbc.cache;

import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.daemons.database.Database;

/**
 * The little that the cache knows of a JDBC database. Names are in lower case, and stand for that name in any schema.
 *
 * @param tables those that store their own rows
 * @param spreading tables that pass a write on, by a trigger or a foreign key
 * @param others views, routines, and whatever else may stand for a table or run code when it is read
 * @param hasCode whether there is a routine, which any expression might come to call
 */
record Catalog(Set<String> tables, Set<String> spreading, Set<String> others, boolean hasCode) {
    /** Among the others: code that runs without being named, such as a trigger on commit. */
    static final String ANYWHERE = "*";

    /** Each gives names and their kinds. */
    static final Map<Database, String> QUERIES = Map.of(
            Database.SQLITE,
            """
            select name, case when rootpage > 0 and name not like 'sqlite%' then 'table' else 'other' end
              from sqlite_master where type in ('table', 'view')
            union all select tbl_name, 'spreading' from sqlite_master where type = 'trigger'
            union all select k."table", 'spreading' from sqlite_master m, pragma_foreign_key_list(m.name) k
              where m.rootpage > 0""",
            Database.H2,
            """
            select table_name, case when table_type = 'BASE TABLE' and table_class like '%.MVTable'
              then 'table' else 'other' end from information_schema.tables where table_schema <> 'INFORMATION_SCHEMA'
            union all select synonym_name, 'other' from information_schema.synonyms
            union all select routine_name, 'code' from information_schema.routines
            union all select event_object_table, case event_manipulation when 'SELECT' then 'code' else 'spreading' end
              from information_schema.triggers
            union all select c.table_name, 'spreading' from information_schema.table_constraints c
              join information_schema.referential_constraints r on r.unique_constraint_name = c.constraint_name""",
            // Firebird carries out a foreign key's actions by triggers on the parent.
            Database.FIREBIRD,
            """
            select rdb$relation_name, iif(rdb$relation_type = 0 and rdb$system_flag = 0, 'table', 'other')
              from rdb$relations
            union all select rdb$relation_name, 'other' from rdb$relation_fields r
              join rdb$fields f on f.rdb$field_name = r.rdb$field_source where rdb$computed_blr is not null
            union all select rdb$procedure_name, 'code' from rdb$procedures where rdb$system_flag = 0
            union all select rdb$function_name, 'code' from rdb$functions where rdb$system_flag = 0
            union all select coalesce(rdb$relation_name, '*'), iif(rdb$relation_name is null, 'other', 'spreading')
              from rdb$triggers""");

    static Catalog of(List<String[]> rows) {
        Set<String> tables = new HashSet<>();
        Set<String> spreading = new HashSet<>();
        Set<String> others = new HashSet<>();
        boolean hasCode = false;
        for (String[] row : rows) {
            String kind = row[1].strip();
            Set<String> names = kind.equals("table") ? tables : kind.equals("spreading") ? spreading : others;
            names.add(fold(Utf8View.toText(row[0])));
            hasCode |= kind.equals("code");
        }
        tables.removeAll(others);
        return new Catalog(tables, spreading, others, hasCode);
    }

    static String fold(String name) {
        return name.stripTrailing().toUpperCase(Locale.ROOT).toLowerCase(Locale.ROOT);
    }
}
