create extension pgcrypto;
create extension citext;
create extension hstore;
create extension pg_trgm;
create extension "uuid-ossp";
create extension dblink;
create extension isn;
create extension file_fdw;

create table accounts (id int primary key, balance int, name text);
create table orders (id serial primary key, account int references accounts, note text);
create table tickets (id bigint generated always as identity, note text);
create table "Größe" (id int);
create sequence counter;
create schema other;
create table other.accounts (id int primary key, balance int, name text);

create function takes_lock() returns int language sql as 'select pg_advisory_lock(1); select 1';
create function lying() returns int immutable language plpgsql as 'begin return takes_lock(); end';
create function lying(int) returns int immutable language plpgsql as 'begin return takes_lock(); end';
create function sets_tenant() returns text language plpgsql as $$
begin return set_config('App.Tenant', 'x', false); end $$;
create function sets_locally(k text) returns text language plpgsql set work_mem = '5MB' as $$
begin set local lock_timeout = 5; return set_config(k, 'x', true); end $$;
create function sets_any(k text) returns text language sql as $$ select set_config($1, 'x', false) $$;
create function resets() returns void language plpgsql as 'begin reset work_mem; end';
create function listens() returns void language plpgsql as 'begin if true then listen c; end if; end';
create function makes_temp() returns void language plpgsql as 'begin create temp table scratch (a int); end';
create function default_argument(a int default takes_lock()) returns int language sql as 'select a';
create function ping(n int) returns int language plpgsql as 'begin return pong(n); end';
create function pong(n int) returns int language plpgsql as $$
begin if n > 0 then return ping(n - 1); end if; notify done; return 0; end $$;
create function total(who int) returns bigint stable language plpgsql as $$
#variable_conflict use_column
<<top>>
declare
  sum bigint := 0; r record; label varchar(10); a accounts%rowtype; reset int;
begin
  for r in select * from orders where account = who loop sum := sum + 1; end loop;
  for i in 1..3 loop continue when i = 2; end loop;
  select * into a from accounts where id = who;
  reset := 1;
  case who when 1 then null; else raise notice 'listen %', who; end case;
  return (sum);
exception when others then return null;
end $$;
create function plain_volatile() returns int language sql as 'select 1';
create function compiled(int8) returns void language internal as 'pg_advisory_lock_int8';
create function vouched(q text) returns void language plpgsql as 'begin execute q; end';
create function runs_anything(q text) returns void language plpgsql as 'begin execute q; end';
create function runs_constant() returns void language plpgsql as $$ begin execute 'set work_mem = ' || '''8MB'''; end $$;
create function runs_format(v text) returns void language plpgsql as $$
begin execute format('update public.accounts set %I = %L where id %% 2 = $1', v, v) using 1; end $$;
create function runs_quoted(v text) returns void language plpgsql as $$
declare r record;
begin for r in execute 'select ' || quote_ident(v) || ' from accounts where name = ' || quote_literal(v) loop end loop; end $$;
create function runs_percent_s(v text) returns void language plpgsql as $$ begin execute format('select %s', v); end $$;
create function runs_hole_in_quotes(v text) returns void language plpgsql as $$ begin execute format('select ''%L''', v); end $$;
create function runs_any_function(v text) returns void language plpgsql as $$ begin execute format('select %I()', v); end $$;
create function runs_any_body(v text) returns void language plpgsql as $$ begin execute format('do %L', v); end $$;
create function reads_other_table(v text) returns void language plpgsql as $$ begin execute format('table other.%I', v); end $$;
create function reads_any_table(v text) returns void language plpgsql as $$ begin execute format('table %I', v); end $$;
create function peeks() returns bigint language sql as $$ select currval('counter') $$;
create function draws_and_peeks() returns bigint language plpgsql as $$
begin insert into orders default values; return currval('orders_id_seq'); end $$;
create function escaping() returns void language plpgsql set standard_conforming_strings = off as $$
begin perform '\'', pg_advisory_lock(1), '\''; end $$;
create function row_lock(accounts) returns int language sql as 'select takes_lock()';
create procedure locking_procedure() language sql as 'select takes_lock()';
create function locking_step(int, int) returns int language sql as 'select takes_lock()';
create aggregate locking_sum(int) (sfunc = locking_step, stype = int);
create aggregate plain_sum(int) (sfunc = int4pl, stype = int);
create operator <%%> (leftarg = int, rightarg = int, function = locking_step);
create type span as range (subtype = float8);

create view plain_view as select id, name from accounts;
create view locking_view as select takes_lock();
create view "update" as select takes_lock();
create view outer_view as select * from locking_view;
create view setting_view as select set_config('app.view', 'x', false), set_config('app.local', 'x', true) as b;
create view row_locking_view as select * from accounts for update;
create view order_view as select * from orders;
create materialized view stored as select takes_lock() with no data;

create function locking_trigger() returns trigger language plpgsql as 'begin perform pg_advisory_lock(2); return new; end';
create function ordinary_trigger() returns trigger language plpgsql as $$
begin
  new.note := upper(new.note);
  if tg_op = 'UPDATE' and old.note is distinct from new.note then
    insert into tickets (note) values (format('%s changed', tg_table_name));
  end if;
  return new;
end $$;
create table audited (id int primary key, note text);
create trigger t before update on audited for each row execute function ordinary_trigger();
create table parents (id int primary key);
create table children (parent int references parents on delete cascade);
create trigger t after delete on children for each row execute function locking_trigger();
create table truncated (id int);
create trigger t after truncate on truncated execute function locking_trigger();
create table events (id int, day int) partition by range (day);
create table events_1 partition of events for values from (1) to (2);
create trigger t after insert on events_1 for each row execute function locking_trigger();
create table ruled (id int);
create rule r as on insert to ruled do also notify ruled;
create rule s as on delete to ruled do also delete from children;
create table defaulted (id int, a text default set_config('app.default', 'x', false));
create table checked (id int check (takes_lock() = 1));
create table computed (id int, a int generated always as (lying(id)) stored);
create table indexed (id int);
create index on indexed (lying(id));
create domain locking_domain as int check (takes_lock() = 1);
create table of_domain (a locking_domain[]);
create type mood as enum ('ok');
create function mood_number(mood) returns int language sql as 'select takes_lock()';
create cast (mood as int) with function mood_number as implicit;
create table moods (m mood);
create table tenants (id int primary key, tenant text);
alter table tenants enable row level security;
create policy p on tenants using (tenant = current_setting('app.tenant', true)) with check (takes_lock() = 1);
create table guarded (id int);
alter table guarded enable row level security;
create policy p on guarded for select using (takes_lock() = 1);
create server files foreign data wrapper file_fdw;
create foreign table remote (a text) server files options (filename '/dev/null');
