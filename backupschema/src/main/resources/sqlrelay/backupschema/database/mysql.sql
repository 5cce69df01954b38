-- The catalog compares names without regard to case, though tables may differ in nothing else; hence the casts.

-- name: tables
select table_name, table_type, table_type not in ('VIEW', 'SEQUENCE') and coalesce(transactions, 'NO') <> 'YES'
from information_schema.tables t left join information_schema.engines e on e.engine = t.engine
where table_schema = database() and table_type <> 'TEMPORARY'
  and coalesce(t.engine, '') not in ('MRG_MyISAM', 'FEDERATED', 'CONNECT', 'SPIDER')
order by table_type <> 'SEQUENCE', table_type = 'VIEW', cast(table_name as binary)

-- name: routines
select lower(routine_type), routine_name, routine_definition is not null from information_schema.routines
where routine_schema = database() and routine_type in ('FUNCTION', 'PROCEDURE') order by 1, 2

-- name: uses
select table_name, view_definition from information_schema.views where table_schema = database()
union all
select table_name, column_default from information_schema.columns where table_schema = database() and column_default like '%val(%'

-- name: triggers
select trigger_name, event_object_table, concat(action_timing, ' ', event_manipulation), sql_mode, definer
from information_schema.triggers where trigger_schema = database() order by event_object_table, action_order, trigger_name

-- name: inline
-- Parts of CREATE TABLE, listed so that a restore into another kind of database can name what it leaves out.
select 'check', concat(constraint_name, ' on ', table_name), table_name from information_schema.table_constraints
where table_schema = database() and constraint_type = 'CHECK'
union all
select distinct 'index', concat(index_name, ' on ', table_name), table_name from information_schema.statistics
where table_schema = database()
union all
select 'automatic update of', concat(table_name, '.', column_name), table_name from information_schema.columns
where table_schema = database() and extra like '%on update%'

-- name: unsupported
select 'event', event_name, null from information_schema.events where event_schema = database()
union all
select lower(routine_type), routine_name, null from information_schema.routines
where routine_schema = database() and routine_type not in ('FUNCTION', 'PROCEDURE')
union all
select concat(lower(engine), ' table'), table_name, null from information_schema.tables
where table_schema = database() and engine in ('MRG_MyISAM', 'FEDERATED', 'CONNECT', 'SPIDER')
union all
select 'history of table', table_name, table_name from information_schema.tables
where table_schema = database() and table_type = 'SYSTEM VERSIONED'

-- name: columns
select table_name, column_name, column_type,
  case when data_type in ('tinyint', 'year') or (data_type = 'smallint' and column_type not like '%unsigned%') then 'SMALLINT'
    when data_type in ('smallint', 'mediumint') or (data_type = 'int' and column_type not like '%unsigned%') then 'INTEGER'
    when data_type = 'int' or (data_type = 'bigint' and (column_type not like '%unsigned%' or column_key <> '')) then 'BIGINT'
    when data_type in ('bigint', 'decimal') then 'DECIMAL'
    when data_type = 'float' then 'REAL'
    when data_type in ('double', 'char', 'varchar', 'date', 'time', 'json', 'uuid') then upper(data_type)
    when data_type like '%text' then 'TEXT'
    when data_type = 'datetime' then 'TIMESTAMP'
    when data_type = 'timestamp' then 'TIMESTAMP_WITH_ZONE'
    when data_type regexp 'blob|binary|^bit$|geom|point|linestring|polygon|vector' then 'BINARY'
    else 'UNKNOWN' end,
  case when data_type in ('char', 'varchar') then character_maximum_length else numeric_precision end, numeric_scale,
  nullif(column_default, 'NULL'), is_nullable = 'NO', coalesce(generation_expression, '') <> '', extra like '%auto_increment%'
from information_schema.columns where table_schema = database() order by cast(table_name as binary), ordinal_position

-- name: legacy
select table_name, column_name, character_set_name from information_schema.columns
where table_schema = database() and character_set_name not regexp '^(utf|ucs2|latin1|binary)'

-- name: keys
select table_name, concat('index ', index_name, ' on ', table_name), index_name,
  case when index_name = 'PRIMARY' then 'PRIMARY' when non_unique = 0 then 'UNIQUE' else 'INDEX' end,
  column_name, null, null, null, null, seq_in_index
from (select s.*, max(sub_part is not null or column_name is null) over (partition by cast(table_name as binary), index_name) as partial
  from information_schema.statistics s where table_schema = database() and index_type in ('BTREE', 'HASH')) i
where not partial
union all
select k.table_name, concat('foreign key ', k.constraint_name), k.constraint_name, 'FOREIGN', column_name,
  concat(if(referenced_table_schema = database(), '', concat(referenced_table_schema, '.')), k.referenced_table_name),
  referenced_column_name, update_rule, delete_rule, ordinal_position
from information_schema.key_column_usage k join information_schema.referential_constraints r
  on r.constraint_schema = database() and r.constraint_name = k.constraint_name and r.table_name = k.table_name
where k.table_schema = database() and k.referenced_table_name is not null
order by 1, 2, 10
