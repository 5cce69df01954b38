-- Names are padded with spaces, and so are the texts of a CASE or UNION. Those that begin with RDB$ are the server's.

-- name: types
-- For each domain, a column's own included: name, type, collation, default, not null, check, formula, value type, size,
-- scale, whether it is an array.
select trim(trailing from rdb$field_name),
  trim(case when rdb$field_type in (7, 8, 16, 26, 27) and (rdb$field_sub_type > 0 or rdb$field_scale < 0)
    then iif(rdb$field_sub_type = 2, 'decimal(', 'numeric(') || coalesce(nullif(rdb$field_precision, 0), 18) || ',' || abs(rdb$field_scale) || ')'
    else decode(rdb$field_type, 7, 'smallint', 8, 'integer', 16, 'bigint', 26, 'int128', 10, 'float', 27, 'double precision',
      12, 'date', 13, 'time', 35, 'timestamp', 23, 'boolean', 24, 'decfloat(16)', 25, 'decfloat(34)',
      28, 'time with time zone', 29, 'timestamp with time zone',
      14, 'char(' || coalesce(rdb$character_length, rdb$field_length / rdb$bytes_per_character) || ')',
      37, 'varchar(' || coalesce(rdb$character_length, rdb$field_length / rdb$bytes_per_character) || ')',
      261, 'blob sub_type ' || rdb$field_sub_type) end)
    || iif(rdb$field_type in (14, 37) or (rdb$field_type = 261 and rdb$field_sub_type = 1),
      coalesce(' character set ' || trim(rdb$character_set_name), ''), ''),
  (select trim(rdb$collation_name) from rdb$collations c where c.rdb$character_set_id = f.rdb$character_set_id
    and c.rdb$collation_id = f.rdb$collation_id and f.rdb$collation_id > 0),
  rdb$default_source, rdb$null_flag, rdb$validation_source, rdb$computed_source,
  case when rdb$field_type in (7, 8, 16, 26, 27) and (rdb$field_sub_type > 0 or rdb$field_scale < 0) then 'DECIMAL'
    when rdb$field_type in (14, 37) and f.rdb$character_set_id = 1 then 'BINARY'
    when rdb$field_type = 261 then iif(rdb$field_sub_type = 1, 'TEXT', 'BINARY')
    else decode(rdb$field_type, 7, 'SMALLINT', 8, 'INTEGER', 16, 'BIGINT', 24, 'DECIMAL', 25, 'DECIMAL', 26, 'DECIMAL',
      10, 'REAL', 27, 'DOUBLE', 12, 'DATE', 13, 'TIME', 35, 'TIMESTAMP', 23, 'BOOLEAN', 29, 'TIMESTAMP_WITH_ZONE',
      14, 'CHAR', 37, 'VARCHAR', 'UNKNOWN') end,
  iif(rdb$field_type in (14, 37), rdb$character_length, rdb$field_precision), -rdb$field_scale, rdb$dimensions > 0
from rdb$fields f left join rdb$character_sets s on s.rdb$character_set_id = f.rdb$character_set_id
order by 1

-- name: sequences
select trim(trailing from rdb$generator_name), rdb$initial_value, rdb$generator_increment from rdb$generators
where coalesce(rdb$system_flag, 0) = 0 order by 1

-- name: relations
select trim(trailing from rdb$relation_name), coalesce(rdb$relation_type, 0), rdb$view_source from rdb$relations
where coalesce(rdb$system_flag, 0) = 0 order by 2, 1

-- name: columns
select trim(trailing from r.rdb$relation_name), trim(trailing from r.rdb$field_name), trim(trailing from rdb$field_source),
  r.rdb$default_source, r.rdb$null_flag, rdb$identity_type, trim(rdb$generator_name),
  (select trim(rdb$collation_name) from rdb$collations c where c.rdb$character_set_id = f.rdb$character_set_id
    and c.rdb$collation_id = r.rdb$collation_id and r.rdb$collation_id <> coalesce(f.rdb$collation_id, 0))
from rdb$relation_fields r join rdb$fields f on f.rdb$field_name = rdb$field_source
where coalesce(r.rdb$system_flag, 0) = 0 order by 1, rdb$field_position

-- name: keys
-- As Catalog.addKeys takes them, and then: constraint or not, descending, inactive, formula, the parent's key.
select trim(trailing from i.rdb$relation_name),
  trim(iif(c.rdb$constraint_name is null, 'index', 'constraint')) || ' ' || trim(trailing from coalesce(c.rdb$constraint_name, i.rdb$index_name)),
  trim(trailing from coalesce(c.rdb$constraint_name, i.rdb$index_name)),
  case when c.rdb$constraint_type = 'PRIMARY KEY' then 'PRIMARY' when c.rdb$constraint_type = 'FOREIGN KEY' then 'FOREIGN'
    when i.rdb$unique_flag = 1 then 'UNIQUE' else 'INDEX' end,
  trim(trailing from s.rdb$field_name), trim(trailing from p.rdb$relation_name), trim(trailing from ps.rdb$field_name),
  rdb$update_rule, rdb$delete_rule,
  c.rdb$constraint_name is not null, i.rdb$index_type, i.rdb$index_inactive, i.rdb$expression_source, trim(trailing from rdb$const_name_uq)
from rdb$indices i
  left join rdb$index_segments s on s.rdb$index_name = i.rdb$index_name
  left join rdb$relation_constraints c on c.rdb$index_name = i.rdb$index_name
  left join rdb$ref_constraints r on r.rdb$constraint_name = c.rdb$constraint_name
  left join rdb$indices p on p.rdb$index_name = i.rdb$foreign_key
  left join rdb$index_segments ps on ps.rdb$index_name = p.rdb$index_name and ps.rdb$field_position = s.rdb$field_position
where coalesce(i.rdb$system_flag, 0) = 0 order by 4 desc, 1, 2, s.rdb$field_position

-- name: checks
select trim(trailing from c.rdb$constraint_name), trim(trailing from c.rdb$relation_name), rdb$trigger_source
from rdb$relation_constraints c join rdb$check_constraints k on k.rdb$constraint_name = c.rdb$constraint_name
  join rdb$triggers t on t.rdb$trigger_name = k.rdb$trigger_name
where rdb$constraint_type = 'CHECK' and rdb$trigger_type = 1 order by 1

-- name: exceptions
select trim(trailing from rdb$exception_name), rdb$message from rdb$exceptions where coalesce(rdb$system_flag, 0) = 0 order by 1

-- name: triggers
select trim(trailing from rdb$trigger_name), trim(trailing from rdb$relation_name), rdb$trigger_type, rdb$trigger_sequence,
  rdb$trigger_inactive, rdb$trigger_source
from rdb$triggers where coalesce(rdb$system_flag, 0) = 0 order by 1

-- name: unsupported
select 'procedure', trim(rdb$procedure_name), null from rdb$procedures where coalesce(rdb$system_flag, 0) = 0 and rdb$package_name is null
union all select 'function', trim(rdb$function_name), null from rdb$functions where coalesce(rdb$system_flag, 0) = 0 and rdb$package_name is null
union all select 'package', trim(rdb$package_name), null from rdb$packages where coalesce(rdb$system_flag, 0) = 0
union all select 'collation', trim(rdb$collation_name), null from rdb$collations where coalesce(rdb$system_flag, 0) = 0
union all select 'filter', trim(rdb$function_name), null from rdb$filters where coalesce(rdb$system_flag, 0) = 0
union all select 'role', trim(rdb$role_name), null from rdb$roles where coalesce(rdb$system_flag, 0) = 0
union all select 'mapping', trim(rdb$map_name), null from rdb$auth_mapping where coalesce(rdb$system_flag, 0) = 0
union all select 'shadow', trim(rdb$file_name), null from rdb$files where rdb$shadow_number > 0
union all select distinct 'privileges on', trim(p.rdb$relation_name), trim(trailing from r.rdb$relation_name)
  from rdb$user_privileges p left join rdb$relations r on r.rdb$relation_name = p.rdb$relation_name
  where (r.rdb$system_flag = 0 and rdb$user <> rdb$owner_name)
    or (r.rdb$relation_name is null and rdb$grantor is not null and rdb$user not in (rdb$grantor, 'PUBLIC') and p.rdb$relation_name not starting with 'RDB$')

-- name: comments
-- The words of COMMENT ON, the kind of object that has it, that object, the column, and the text.
select iif(rdb$view_blr is null, 'table', 'view'), iif(rdb$view_blr is null, 'table', 'view'), rdb$relation_name, null, rdb$description
  from rdb$relations where rdb$description is not null and coalesce(rdb$system_flag, 0) = 0
union all select 'column', iif(rdb$view_blr is null, 'table', 'view'), r.rdb$relation_name, rdb$field_name, f.rdb$description
  from rdb$relation_fields f join rdb$relations r on r.rdb$relation_name = f.rdb$relation_name where f.rdb$description is not null
union all select 'domain', 'domain', rdb$field_name, null, rdb$description from rdb$fields where rdb$description is not null
union all select 'sequence', 'sequence', rdb$generator_name, null, rdb$description from rdb$generators where rdb$description is not null
union all select 'index', 'index', rdb$index_name, null, rdb$description from rdb$indices where rdb$description is not null
union all select 'trigger', 'trigger', rdb$trigger_name, null, rdb$description from rdb$triggers where rdb$description is not null
union all select 'exception', 'exception', rdb$exception_name, null, rdb$description from rdb$exceptions where rdb$description is not null

-- name: dependencies
-- A check depends through its triggers, and a computed column through its domain.
select distinct
  case when c.rdb$constraint_name is not null then 'constraint' when f.rdb$relation_name is not null then 'table'
    else decode(rdb$dependent_type, 1, 'view', 2, 'trigger', 4, 'domain', 6, 'index') end,
  trim(trailing from coalesce(c.rdb$constraint_name, f.rdb$relation_name, rdb$dependent_name)),
  case when rdb$package_name is not null then 'package' else decode(rdb$depended_on_type, 0, 'table', 1, 'view', 5, 'procedure',
    7, 'exception', 9, 'domain', 14, 'sequence', 15, 'function', 17, 'collation') end,
  trim(trailing from coalesce(rdb$package_name, rdb$depended_on_name))
from rdb$dependencies
  left join rdb$check_constraints c on rdb$dependent_type = 2 and c.rdb$trigger_name = rdb$dependent_name
    and c.rdb$constraint_name in (select rdb$constraint_name from rdb$relation_constraints where rdb$constraint_type = 'CHECK')
  left join rdb$relation_fields f on rdb$dependent_type = 3 and f.rdb$field_source = rdb$dependent_name
