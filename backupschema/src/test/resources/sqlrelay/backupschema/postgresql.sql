create role backup_reader;
create schema "O d" authorization backup_reader;
create extension citext;
create collation plain (lc_collate = 'C', lc_ctype = 'C');
create type mood as enum ('sad', 'o''k', 'glad');
create domain positive as numeric(30,10) default 1 not null check (value > 0);
create domain raw as bytea;
create type pair as (a int, m mood);
create type span as range (subtype = float8);
create table kinds (id int generated always as identity (start 10 increment 5) primary key with (fillfactor = 70) deferrable,
  t text collate plain, b bytea, n numeric, f float8, r real, z timestamptz, tz timetz, i interval, j jsonb, a text[], m mood default 'sad',
  p positive, c pair, s span, ci citext, cash money, w raw, gone int, twice numeric generated always as (n * 2) stored,
  check (f <> 3)) with (fillfactor = 80, toast.autovacuum_enabled = false);
alter table kinds drop gone, alter t set storage external, alter n set statistics 50, cluster on kinds_pkey;
insert into kinds (t, b, n, f, r, z, tz, i, j, a, c, s, ci, cash, w) values
  (E'a,"b"\r\n😀\\\r', '\x00ff0a22', 12345678901234567890.12345678901234567890, 0.1::float8 + 0.2, 1e-40, '2024-03-31 02:30:00.123456+05:45',
   '01:02:03+04:30', '-1 day 2 hours', '{"a": [1, null]}', '{"",NULL,"x y"}', '(1,glad)', '[1,2)', 'Mixed', 1.25, '\x01'),
  ('', '', 'NaN', '-0', 'infinity', 'infinity', null, null, 'null', '{}', null, 'empty', '\.', null, ''),
  (null, null, null, null, null, '0044-03-15 BC', null, null, null, null, null, null, E'\uFEFFx', null, null);
create table "O d"."../e""v;il ?" ("a,b" text, "x
y" serial unique);
insert into "O d"."../e""v;il ?" values ('?');
create table lone (v text);
insert into lone values (null), (''), (null);
create table wide as select repeat(E'\\', n) as a, null::text as b, repeat(E'\t', 4090) as c from generate_series(4090, 4100) n
  union all select repeat(E'é\n', 20000), '', null;
create table bare ();
insert into bare default values;
create table hen (id serial primary key, egg int, name text not null);
create table egg (id int primary key, hen int not null references hen on delete cascade);
alter table hen add foreign key (egg) references egg;
insert into hen (name) values ('Henny');
insert into egg values (1, 1);
update hen set egg = 1;
alter table hen add constraint late check (name <> 'Henny') not valid;
create unique index on hen (lower(name) desc) include (egg) where id > 0;
create sequence tickets as int increment -2 minvalue -100 maxvalue 0 cycle;
select nextval('tickets');
create sequence unused;
alter sequence unused restart 40;
create table log (at date not null, hen int references hen, note text check (note <> ''), primary key (at)) partition by range (at);
create table log_old partition of log for values from (minvalue) to ('2020-01-01');
create table log_new partition of log default;
create index on log (note);
create table mention (at date references log);
insert into log values ('2019-01-01', 1, 'a'), ('2021-01-01', 1, 'b');
insert into mention values ('2021-01-01');
create table parent (id int default 3 check (id > 0), name text);
create table child (extra int) inherits (parent);
alter table child alter name set not null;
insert into parent values (1, 'p');
insert into child values (2, 'c', 3);
create unlogged table scratch (during int4range, exclude using gist (during with &&));
alter table scratch replica identity full;
create function stamp() returns trigger language plpgsql as $$ begin new.name := new.name || '!'; return new; end $$;
create trigger stamped before insert on hen for each row execute function stamp();
create trigger idle before update on log for each row execute function stamp();
alter table log disable trigger idle;
create constraint trigger checked after insert on child deferrable for each row execute function stamp();
create function hens() returns setof hen language sql begin atomic select * from hen; end;
create procedure tidy(days int default 1) language sql as 'delete from public.log';
create view z_base with (security_barrier) as select id, name from hen group by id;
create view a_top as select * from z_base;
create view small as select * from parent where id < 5 with check option;
alter view small alter name set default 'v';
create materialized view summary as select count(*) from a_top;
create index on summary (count);
create rule quiet as on delete to mention do instead nothing;
create statistics together on id, egg from hen;
alter table egg enable row level security;
create policy own on egg for select to backup_reader using (hen = 1);
comment on table hen is 'it''s';
comment on column hen.name is 'name';
comment on column pair.a is 'a';
comment on constraint late on hen is 'late';
comment on constraint positive_check on domain positive is 'positive';
comment on index hen_pkey is 'key';
comment on function hens is 'all';
comment on trigger stamped on hen is 'stamp';
alter table lone owner to backup_reader;
grant select, update (name) on hen to backup_reader with grant option;
grant usage on sequence tickets to public;
revoke execute on function hens from public;
grant create on schema public to backup_reader;
