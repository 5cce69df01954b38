-- name: objects
-- A virtual table's shadow tables are its own business.
select coalesce(l.type, s.type), s.name, coalesce(o.name, s.tbl_name), s.sql
from sqlite_schema s
  left join pragma_table_list l on l.schema = 'main' and l.name = s.name and s.type = 'table'
  left join sqlite_schema o on o.name = s.tbl_name collate nocase and o.type in ('table', 'view')
where s.sql is not null and s.name not like 'sqlite\_%' escape '\' and l.type is not 'shadow'
order by s.type in ('index', 'trigger'), s.rowid

-- name: columns
select t.name, c.name, c.type,
  case when c.type like '%int%' then 'BIGINT' when c.type like '%char%(%' then 'VARCHAR'
    when c.type like '%blob%' or c.type like '%binary%' then 'BINARY'
    when c.type like '%real%' or c.type like '%floa%' or c.type like '%doub%' then 'DOUBLE'
    when c.type like 'num%' or c.type like 'dec%' then 'DECIMAL' when c.type like 'bool%' then 'BOOLEAN'
    when c.type like 'timestamptz%' or c.type like 'timestamp%with time zone' then 'TIMESTAMP_WITH_ZONE'
    when c.type like 'timestamp%' or c.type like 'datetime%' then 'TIMESTAMP'
    when upper(c.type) in ('DATE', 'TIME') then upper(c.type) else 'TEXT' end,
  0, 0, c.dflt_value, c."notnull", c.hidden > 1,
  c.pk = 1 and upper(c.type) = 'INTEGER' and not exists (select 1 from pragma_index_list(t.name) where origin = 'pk')
from pragma_table_list t, pragma_table_xinfo(t.name) c
where t.schema = 'main' and t.type = 'table' order by t.name, c.cid

-- name: keys
with t as (select name from pragma_table_list where schema = 'main' and type = 'table')
select t.name, 'primary key', '', 'PRIMARY', c.name, '', '', '', '', c.pk from t, pragma_table_info(t.name) c where c.pk > 0
union all
select t.name, 'index ' || i.name, iif(i.origin = 'c', i.name, ''), iif(i."unique", 'UNIQUE', 'INDEX'), c.name, '', '', '', '', c.seqno
from t, pragma_index_list(t.name) i, pragma_index_info(i.name) c
where i.origin <> 'pk' and not i.partial and not exists (select 1 from pragma_index_info(i.name) where cid < 0)
union all
select t.name, 'foreign key ' || f.id, '', 'FOREIGN', f."from",
  coalesce((select p.name from t p where p.name = f."table" collate nocase), f."table"),
  (select name from pragma_table_info(f."table") where iif(f."to" is null, pk = f.seq + 1, name = f."to" collate nocase)),
  f.on_update, f.on_delete, f.seq
from t, pragma_foreign_key_list(t.name) f
order by 1, 2, 10

-- name: tag
case typeof(VALUE) when 'null' then null when 'text' then 't:' || VALUE when 'blob' then 'b:' || hex(VALUE)
  else 'n:' || quote(VALUE) end

-- name: untag
-- Text is cut as bytes, because substr() would end it at a zero.
case substr(VALUE, 1, 1) when 'b' then unhex(substr(VALUE, 3)) when 'n' then substr(VALUE, 3) + 0
  when 't' then cast(substr(cast(VALUE as blob), length(cast('t:' as blob)) + 1) as text) end
