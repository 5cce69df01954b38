-- An object's key is its catalog's oid, a colon and its own oid. Users' objects have oids from 16384; 2200 is the
-- schema public.

-- name: tables
select nspname, relname, case relkind when 'r' then 'only ' end
from pg_catalog.pg_class c join pg_catalog.pg_namespace n on n.oid = relnamespace
where relkind in ('r', 'p') and not relispartition and c.oid >= 16384 and nspname !~ '^pg_'
  and not exists (select from pg_catalog.pg_depend where classid = c.tableoid and objid = c.oid and deptype = 'e')

-- name: catalogs
-- Enum labels go with their type, user mappings with their server, and large objects are counted under attributes.
select string_agg(format('select tableoid, oid from %s where oid >= 16384', c.oid::regclass), ' union all ')
from pg_class c join pg_attribute on attrelid = c.oid and attname = 'oid'
where relnamespace = 'pg_catalog'::regnamespace and relkind = 'r' and not relisshared
  and relname not in ('pg_enum', 'pg_user_mapping', 'pg_largeobject_metadata')

-- name: objects
select o.class || ':' || o.oid, i.type, i.identity,
  (parse_ident(case i.type when 'schema' then i.identity else i.schema end))[1],
  case when i.type = 'schema' then '' else coalesce((parse_ident(i.name))[1],
    (select object_names[cardinality(object_names)] from pg_identify_object_as_address(o.class, o.oid, 0))) end
from (EVERY_CATALOG union all select tableoid, oid from pg_namespace where oid = 2200) o (class, oid),
  pg_identify_object(o.class, o.oid, 0) i
where i.identity is not null and coalesce(case i.type when 'schema' then i.identity else i.schema end, '') !~ '^pg_(temp|toast)'
order by array_position('{schema,extension,collation,type,function,procedure,domain constraint,table,sequence,view}', i.type),
  i.type, i.identity collate "C"

-- name: dependencies
-- "inside" is what the other object makes by itself; "owner" is made separately, but goes wherever the other goes.
select classid || ':' || objid, refclassid || ':' || refobjid,
  case when deptype = 'e' then 'inside'
    when deptype = 'i' and c.relkind = 'S' then 'owner'
    when deptype = 'i' or (deptype = 'a' and classid in ('pg_amop'::regclass, 'pg_amproc'::regclass)) then 'inside'
    when deptype = 'P' and (classid = 'pg_trigger'::regclass or k.contype = 'f') then 'inside'
    when deptype in ('a', 'S') and refclassid in ('pg_class'::regclass, 'pg_type'::regclass) then 'owner'
    else 'needs' end
from pg_depend
  left join pg_class c on classid = c.tableoid and objid = c.oid
  left join pg_constraint k on classid = k.tableoid and objid = k.oid
where objid >= 16384 and (classid, objid) <> (refclassid, refobjid)
order by deptype = 'e' desc

-- name: definitions
-- Key, step, phase, statement, and how to drop it. In place of a phase, QUERY marks a query that gives the statement.
with rel as (
  select c.*, c.tableoid || ':' || c.oid as key, c.oid::regclass::text as name,
    case relpersistence when 'u' then 'unlogged ' end as unlogged,
    (select ' using ' || quote_ident(amname) from pg_am where oid = relam and amname <> 'heap') as method,
    (select ' with (' || string_agg(format('%s%I = %L', prefix, option_name, option_value), ', ') || ')' from (
      select '' as prefix, * from pg_options_to_table(c.reloptions) union all
      select 'toast.', o.* from pg_class t, pg_options_to_table(t.reloptions) o where t.oid = c.reltoastrelid) o) as options
  from pg_class c where c.oid >= 16384
), col as (
  select a.*, typstorage, format('%I %s%s', attname, format_type(atttypid, atttypmod),
    case when attcollation <> typcollation then ' collate ' || attcollation::regcollation end) as declaration
  from pg_attribute a join pg_type t on t.oid = atttypid where attrelid >= 16384 and attnum > 0 and not attisdropped
), typ as (
  select t.*, t.tableoid || ':' || t.oid as key, format_type(t.oid, null) as name from pg_type t where t.oid >= 16384
), ind as (
  select i.*, coalesce(k.tableoid || ':' || k.oid, r.key) as key, r.name, r.relname, r.options
  from pg_index i join rel r on r.oid = indexrelid
    left join pg_constraint k on conindid = indexrelid and contype in ('p', 'u', 'x')
), seq as (
  select r.*, d.deptype, d.refobjid::regclass as host, a.attname, a.attidentity, format_type(seqtypid, null) as type,
    format('increment %s minvalue %s maxvalue %s start %s cache %s%s', seqincrement, seqmin, seqmax, seqstart, seqcache,
      case when seqcycle then ' cycle' end) as settings
  from rel r join pg_sequence on seqrelid = r.oid
    left join pg_depend d on classid = 'pg_class'::regclass and objid = r.oid and refclassid = classid and deptype in ('a', 'i')
    left join pg_attribute a on attrelid = refobjid and attnum = refobjsubid
)
select tableoid || ':' || oid, 0, 'BEFORE_ROWS',
  case when oid <> 2200 then format('create schema if not exists %I', nspname) end, null
from pg_namespace
union all
select tableoid || ':' || oid, 0, 'BEFORE_ROWS',
  format('create extension if not exists %I with schema %s', extname, extnamespace::regnamespace), null
from pg_extension
union all
select tableoid || ':' || oid, 0, 'BEFORE_ROWS',
  format('create collation %s (%s, deterministic = %s)', oid::regcollation,
    case collprovider when 'c' then format('lc_collate = %L, lc_ctype = %L', collcollate, collctype)
      else format('provider = icu, locale = %L',
        coalesce(to_jsonb(c) ->> 'colllocale', to_jsonb(c) ->> 'colliculocale', collcollate)) end, collisdeterministic::text),
  'drop collation ' || oid::regcollation
from pg_collation c where oid >= 16384 and collprovider in ('c', 'i') and to_jsonb(c) ->> 'collicurules' is null
union all
select key, 0, 'BEFORE_ROWS', case typtype
    when 'e' then format('create type %s as enum (%s)', name,
      (select string_agg(quote_literal(enumlabel), ', ' order by enumsortorder) from pg_enum where enumtypid = t.oid))
    when 'c' then format('create type %s as (%s)', name,
      (select string_agg(declaration, ', ' order by attnum) from col where attrelid = typrelid))
    else format('create domain %s as %s%s%s%s', name, format_type(typbasetype, typtypmod),
      (select ' collate ' || t.typcollation::regcollation from pg_type b where b.oid = t.typbasetype and b.typcollation <> t.typcollation),
      ' default ' || pg_get_expr(typdefaultbin, 0), case when typnotnull then ' not null' end) end,
  'drop type ' || name
from typ t where typtype in ('e', 'd') or (typtype = 'c' and (select relkind from pg_class where oid = typrelid) = 'c')
union all
select key, 0, 'BEFORE_ROWS',
  format('create type %s as range (subtype = %s, multirange_type_name = %s, subtype_opclass = %s.%I%s%s)', name,
    rngsubtype::regtype, rngmultitypid::regtype, opcnamespace::regnamespace, opcname,
    ', collation = ' || nullif(rngcollation, 0)::regcollation, ', subtype_diff = ' || nullif(rngsubdiff::oid, 0)::regproc),
  'drop type ' || name
from typ t join pg_range on rngtypid = t.oid join pg_opclass o on o.oid = rngsubopc where rngcanonical::oid = 0
union all
select tableoid || ':' || oid, 0, 'BEFORE_ROWS', pg_get_functiondef(oid), 'drop routine ' || oid::regprocedure
from pg_proc p where oid >= 16384 and prokind <> 'a'
  and not exists (select from pg_depend where classid = p.tableoid and objid = p.oid and deptype in ('e', 'i'))
union all
select key, 0, 'BEFORE_ROWS', format(E'create %stable %s (\n  %s\n)%s%s%s%s', unlogged, name,
    (select string_agg(concat(declaration,
        (select ' generated always as (' || pg_get_expr(adbin, adrelid) || case attgenerated when 's' then ') stored' else ')' end
         from pg_attrdef where adrelid = attrelid and adnum = attnum and attgenerated <> ''),
        case when attnotnull then ' not null' end), E',\n  ' order by attnum)
     from col where attrelid = r.oid and (attislocal or relispartition)),
    (select ' inherits (' || string_agg(inhparent::regclass::text, ', ' order by inhseqno) || ')'
     from pg_inherits where inhrelid = r.oid and not relispartition),
    ' partition by ' || pg_get_partkeydef(oid), method, options),
  'drop table ' || name
from rel r where relkind in ('r', 'p')
union all
select key, 1, '', format('alter table only %s attach partition %s %s', inhparent::regclass, name, pg_get_expr(relpartbound, oid)), null
from rel join pg_inherits on inhrelid = oid where relkind in ('r', 'p') and relispartition
union all
select key, 1, '', format('alter table %s of %s', name, reloftype::regtype), null from rel where reloftype <> 0
union all
select key, 1, '', format('alter table only %s replica identity %s', name, case relreplident when 'f' then 'full' else 'nothing' end), null
from rel where relkind in ('r', 'p') and relreplident in ('f', 'n')
union all
select key, 2, '', format('alter table only %s alter column %I %s', name, attname, setting), null
from rel r join col on attrelid = r.oid, unnest(array[
    case when attnotnull and not attislocal and not relispartition then 'set not null' end,
    case when attstattarget >= 0 then 'set statistics ' || attstattarget end,
    case when attstorage <> typstorage then 'set storage ' ||
      case attstorage when 'p' then 'plain' when 'e' then 'external' when 'm' then 'main' else 'extended' end end,
    'set compression ' || case attcompression when 'p' then 'pglz' when 'l' then 'lz4' end,
    'set (' || array_to_string(attoptions, ', ') || ')']) setting
where relkind in ('r', 'p', 'm') and setting is not null
union all
select key, 0, 'BEFORE_ROWS', format(E'create view %s%s as\n%s', name, options, rtrim(pg_get_viewdef(oid), ';')), 'drop view ' || name
from rel where relkind = 'v'
union all
select key, 0, 'LAST', format(E'create materialized view %s%s%s as\n%s with %sdata', name, method, options,
  rtrim(pg_get_viewdef(oid), ';'), case when not relispopulated then 'no ' end), 'drop materialized view ' || name
from rel where relkind = 'm'
union all
select key, 0, 'BEFORE_ROWS', case deptype
    when 'i' then format('alter table %s alter column %I add generated %s as identity (sequence name %s %s)', host, attname,
      case attidentity when 'a' then 'always' else 'by default' end, name, settings)
    else format('create %ssequence %s as %s %s%s', unlogged, name, type, settings,
      ' owned by ' || host || '.' || quote_ident(attname)) end,
  case when host is null then 'drop sequence ' || name end
from seq
union all
select key, 1, 'QUERY', format($$select format('select pg_catalog.setval(%%L, %%s, %%s)', %L, last_value, is_called::text) from %s$$, name, name), null
from seq
union all
select d.tableoid || ':' || d.oid, 0, 'BEFORE_ROWS',
  case when attgenerated = '' then format('alter table only %s alter column %I set default %s', adrelid::regclass, attname, pg_get_expr(adbin, adrelid)) end,
  case when attgenerated = '' then format('alter table only %s alter column %I drop default', adrelid::regclass, attname) end
from pg_attrdef d join pg_attribute on attrelid = adrelid and attnum = adnum
union all
select tableoid || ':' || oid, 0, case when convalidated then 'BEFORE_ROWS' else 'KEYS' end,
  case when contype = 'c' then format('alter domain %s add constraint %I %s', contypid::regtype, conname, pg_get_constraintdef(oid)) end, null
from pg_constraint where oid >= 16384 and contypid <> 0
union all
-- The text of a primary key or unique constraint leaves out its index's options, which come before DEFERRABLE.
select k.tableoid || ':' || k.oid, 0, case contype when 'f' then 'LAST' else 'KEYS' end,
  case when contype in ('p', 'u', 'x') or (contype in ('c', 'f') and conislocal) then
    format('alter table %s%s add constraint %I %s', case when contype in ('p', 'u', 'x') then 'only ' end, conrelid::regclass, conname,
      case when contype in ('p', 'u') and options is not null
        then regexp_replace(pg_get_constraintdef(k.oid), '( DEFERRABLE( INITIALLY DEFERRED)?)?$', options || '\1')
        else pg_get_constraintdef(k.oid) end) end,
  case when contype = 'f' then format('alter table %s drop constraint %I', conrelid::regclass, conname) end
from pg_constraint k left join rel r on r.oid = conindid where k.oid >= 16384 and conrelid <> 0
union all
select r.key, 0, 'KEYS', pg_get_indexdef(indexrelid), null from pg_index join rel r on r.oid = indexrelid where indisvalid or relkind = 'I'
union all
select key, 1, '', statement, null
from ind, unnest(array[
    (select format('alter index %s attach partition %s', inhparent::regclass, name) from pg_inherits where inhrelid = indexrelid),
    case when indisclustered then format('alter table %s cluster on %I', indrelid::regclass, relname) end,
    case when indisreplident then format('alter table only %s replica identity using index %I', indrelid::regclass, relname) end]
  || array(select format('alter index %s alter column %s set statistics %s', name, attnum, attstattarget)
    from pg_attribute where attrelid = indexrelid and attstattarget >= 0)) statement
where statement is not null
union all
select tableoid || ':' || oid, 0, 'LAST', pg_get_triggerdef(oid), format('drop trigger %I on %s', tgname, tgrelid::regclass)
from pg_trigger where not tgisinternal
union all
select tableoid || ':' || oid, 0, 'LAST', rtrim(pg_get_ruledef(oid), ';'), format('drop rule %I on %s', rulename, ev_class::regclass)
from pg_rewrite where oid >= 16384 and rulename <> '_RETURN'
union all
select class || ':' || oid, 1, '', format('alter table %s %s %s %I', host::regclass,
  case state when 'D' then 'disable' when 'R' then 'enable replica' else 'enable always' end, kind, name), null
from (select tableoid, oid, tgrelid, tgenabled, 'trigger', tgname from pg_trigger
  union all select tableoid, oid, ev_class, ev_enabled, 'rule', rulename from pg_rewrite) t (class, oid, host, state, kind, name)
where state <> 'O'
union all
select tableoid || ':' || oid, 0, 'LAST', format('create policy %I on %s as %s for %s to %s%s%s', polname, polrelid::regclass,
    case when polpermissive then 'permissive' else 'restrictive' end,
    case polcmd when 'r' then 'select' when 'a' then 'insert' when 'w' then 'update' when 'd' then 'delete' else 'all' end,
    (select string_agg(case r when 0 then 'public' else r::regrole::text end, ', ') from unnest(polroles) r),
    ' using (' || pg_get_expr(polqual, polrelid) || ')', ' with check (' || pg_get_expr(polwithcheck, polrelid) || ')'),
  format('drop policy %I on %s', polname, polrelid::regclass)
from pg_policy
union all
select tableoid || ':' || oid, 0, 'LAST', concat(pg_get_statisticsobjdef(oid), case when stxstattarget >= 0 then
  format('; alter statistics %s.%I set statistics %s', stxnamespace::regnamespace, stxname, stxstattarget) end), null
from pg_statistic_ext
order by 1, 2, 4

-- name: attributes
-- The key of the object that has it (empty for the database), kind, name, and the statement, or NULL if it is not carried.
with owned (class, oid, sub, owner, acl) as (
  select tableoid, oid, 0, relowner, relacl from pg_class where oid >= 16384 and relkind in ('r', 'p', 'v', 'm', 'S')
  union all select c.tableoid, c.oid, attnum, relowner, attacl
    from pg_class c join pg_attribute on attrelid = c.oid where c.oid >= 16384 and attacl is not null and not attisdropped
  union all select tableoid, oid, 0, proowner, proacl from pg_proc where oid >= 16384
  union all select tableoid, oid, 0, typowner, typacl from pg_type where oid >= 16384
  union all select tableoid, oid, 0, collowner, null from pg_collation where oid >= 16384
  union all select tableoid, oid, 0, stxowner, null from pg_statistic_ext
  union all select n.tableoid, oid, 0, nspowner, nullif(nspacl::text, initprivs::text)::aclitem[]
    from pg_namespace n left join pg_init_privs on classoid = n.tableoid and objoid = oid where oid >= 16384 or oid = 2200
), named as (
  select o.*, class || ':' || oid as key, i.type, i.identity, (pg_identify_object(class, oid, 0)).identity as whole
  from owned o, pg_identify_object(class, oid, sub) i
  where acl is not null or pg_get_userbyid(owner) not in (current_user, 'pg_database_owner')
)
select key, 'owner of', type || ' ' || identity, format('alter %s %s owner to %s', replace(type, ' object', ''), identity, owner::regrole), 1
from named where sub = 0 and pg_get_userbyid(owner) not in (current_user, 'pg_database_owner')
  and not (type = 'sequence' and exists (select from pg_depend where classid = class and objid = oid and deptype in ('a', 'i')))
union all
-- The backup's own user stands for whoever restores it. Grants by anyone but the owner can't be made again.
select key, 'privileges on', type || ' ' || identity,
  case when not exists (select from aclexplode(nullif(acl, '{}')) where grantor <> owner) then concat_ws('; ',
    case when sub = 0 then format('revoke all on %s %s from public, %s', word, whole,
      case when pg_get_userbyid(owner) = current_user then 'current_user' else owner::regrole::text end) end,
    (select string_agg(format('grant %s%s on %s %s to %s%s', privilege_type,
        (select ' (' || quote_ident(attname) || ')' from pg_attribute where sub <> 0 and attrelid = oid and attnum = sub), word, whole,
        case when grantee = 0 then 'public' when pg_get_userbyid(grantee) = current_user then 'current_user' else grantee::regrole::text end,
        case when is_grantable then ' with grant option' end), '; ' order by ordinality)
     from aclexplode(nullif(acl, '{}')) with ordinality)) end, 2
from named, lateral (select case when class = 'pg_class'::regclass and type <> 'sequence' then 'table' else type end) w (word)
where acl is not null
union all
select coalesce((select 'pg_type'::regclass::oid || ':' || reltype from pg_class
    where classoid = tableoid and oid = objoid and relkind = 'c'),
    (select k.tableoid || ':' || k.oid from pg_constraint k
    where classoid = 'pg_class'::regclass and conindid = objoid and contype in ('p', 'u', 'x')), classoid || ':' || objoid),
  'comment on', type || ' ' || identity,
  format('comment on %s is %L', case when objsubid > 0 then 'column ' || identity
    when type = 'domain constraint' then
      (select format('constraint %I on domain %s', conname, contypid::regtype) from pg_constraint where oid = objoid)
    else replace(replace(type, 'table constraint', 'constraint'), ' object', '') || ' ' || identity end, description), 3
from pg_description, pg_identify_object(classoid, objoid, objsubid)
where (objoid >= 16384 or (objoid = 2200 and type = 'schema' and description <> 'standard public schema'))
  and not (type = 'extension' and description in (select comment from pg_available_extensions where comment is not null))
union all
select tableoid || ':' || oid, 'row security of', 'table ' || oid::regclass, format('alter table %s %s', oid::regclass, concat_ws(', ',
  case when relrowsecurity then 'enable row level security' end, case when relforcerowsecurity then 'force row level security' end)), 4
from pg_class where relrowsecurity or relforcerowsecurity
union all
select c.tableoid || ':' || coalesce(indrelid, oid), 'tablespace of', oid::regclass::text, null, 5
from pg_class c left join pg_index on indexrelid = oid where oid >= 16384 and reltablespace <> 0
union all
select t.tableoid || ':' || t.oid, 'own state of', format('trigger %I on %s', g.tgname, g.tgrelid::regclass), null, 5
from pg_trigger g join pg_class t on t.oid = g.tgrelid left join pg_trigger p on p.oid = g.tgparentid
where g.tgenabled <> coalesce(p.tgenabled, case when g.tgisinternal then 'O' else g.tgenabled end)
union all
select tableoid || ':' || oid, 'rows of the extension''s table', unnest(extconfig)::regclass::text, null, 5 from pg_extension
union all
select '', 'security label on', objtype || ' ' || objname, null, 5 from pg_seclabels where objtype not in ('role', 'database', 'tablespace')
union all
select '', 'user mapping', format('for %s on server %s', usename, srvname), null, 5 from pg_user_mappings
union all
select '', 'subscription', subname::text, null, 5 from pg_subscription
where subdbid = (select oid from pg_database where datname = current_database())
union all
select '', 'large objects', '(' || count(*) || ')', null, 5 from pg_largeobject_metadata having count(*) > 0
order by 5, 3

-- name: columns
-- A domain has the output function of its base type.
select (pg_identify_object(c.tableoid, c.oid, 0)).identity, attname, format_type(atttypid, atttypmod),
  case replace(typoutput::text, 'pg_catalog.', '') when 'boolout' then 'BOOLEAN' when 'int2out' then 'SMALLINT' when 'int4out' then 'INTEGER'
    when 'int8out' then 'BIGINT' when 'numeric_out' then 'DECIMAL' when 'float4out' then 'REAL' when 'float8out' then 'DOUBLE'
    when 'bpcharout' then 'CHAR' when 'varcharout' then 'VARCHAR' when 'textout' then 'TEXT' when 'byteaout' then 'BINARY'
    when 'date_out' then 'DATE' when 'time_out' then 'TIME' when 'timestamp_out' then 'TIMESTAMP'
    when 'timestamptz_out' then 'TIMESTAMP_WITH_ZONE' when 'uuid_out' then 'UUID' when 'json_out' then 'JSON'
    when 'jsonb_out' then 'JSON' else 'UNKNOWN' end,
  coalesce(information_schema._pg_char_max_length(atttypid, atttypmod),
    case when atttypid = 'numeric'::regtype then information_schema._pg_numeric_precision(atttypid, atttypmod) end),
  information_schema._pg_numeric_scale(atttypid, atttypmod),
  case when attgenerated = '' then pg_get_expr(adbin, adrelid) end,
  attnotnull, attgenerated <> '', attidentity <> '' or pg_get_expr(adbin, adrelid) like 'nextval(%::regclass)'
from pg_class c join pg_attribute on attrelid = c.oid join pg_type t on t.oid = atttypid
  left join pg_attrdef on adrelid = attrelid and adnum = attnum
where c.oid >= 16384 and relkind in ('r', 'p') and attnum > 0 and not attisdropped
order by c.oid, attnum

-- name: keys
select (pg_identify_object(c.tableoid, indrelid, 0)).identity, o.type || ' ' || o.identity, relname,
  case when indisprimary then 'PRIMARY' when indisunique then 'UNIQUE' else 'INDEX' end, attname, null, null, null, null, place
from pg_index join pg_class c on c.oid = indexrelid join pg_am m on m.oid = relam
  left join pg_constraint k on conindid = indexrelid and contype in ('p', 'u', 'x'),
  pg_identify_object(coalesce(k.tableoid, c.tableoid), coalesce(k.oid, c.oid), 0) o,
  unnest(indkey) with ordinality u (number, place), pg_attribute
where attrelid = indrelid and attnum = number and place <= indnkeyatts and indrelid >= 16384 and amname = 'btree'
  and indisvalid and indexprs is null and indpred is null and not indisexclusion and relnamespace <> 'pg_toast'::regnamespace
union all
select (pg_identify_object('pg_class'::regclass, conrelid, 0)).identity, o.type || ' ' || o.identity, conname, 'FOREIGN', a.attname,
  (pg_identify_object('pg_class'::regclass, confrelid, 0)).identity, p.attname,
  case confupdtype when 'c' then 'cascade' when 'n' then 'set null' when 'd' then 'set default' end,
  case confdeltype when 'c' then 'cascade' when 'n' then 'set null' when 'd' then 'set default' end, place
from pg_constraint k, pg_identify_object(k.tableoid, k.oid, 0) o,
  unnest(conkey, confkey) with ordinality u (own, other, place), pg_attribute a, pg_attribute p
where contype = 'f' and conparentid = 0 and convalidated
  and (a.attrelid, a.attnum, p.attrelid, p.attnum) = (conrelid, own, confrelid, other)
order by 1, 2, 10
