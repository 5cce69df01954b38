refused lacks the shard key: alter table accounts add unique (name, balance)
refused lacks the shard key: create unique index on notes (body)
refused lacks the shard key: create unique index on accounts ((id % 100))
refused unless it has the shard key: create unique index concurrently on notes (body)
refused lacks the shard key: create table tickets (id int, code text primary key)
refused needs a column: create table tickets (code text)
refused needs a column: alter table notes drop column id
refused method="expression": create table tickets (id float8)
refused foreign key: alter table notes add foreign key (account) references accounts not valid
refused foreign key: create table loose (account int references accounts)
refused foreign key: create table tickets (id int references plain)
refused would change a shard key: create table tickets (id int references kinds on delete set null)
refused materialized view: create materialized view totals as select sum(balance) from accounts
refused puts elsewhere: alter table notes alter id type bigint using id + 1
refused first shard: alter table notes rename to scribbles
refused from a sequence: alter table notes add column no serial
42P01: select * from tickets
create unique index on notes (body, id)
create unique index concurrently on notes (id, account)
alter table notes alter id type bigint
alter table accounts add column score int default 3
update accounts set score = score + id
select id, score from accounts
23502: alter table accounts alter kind set not null
insert into accounts (id) values (31), (32), (33), (34)
comment on table accounts is 'all of them'
select obj_description('accounts'::regclass)
vacuum analyze accounts
create table tickets as select id, name from accounts where id < 9
select * from tickets where id = 8
select kind, count(*) into totals from accounts group by kind
select * from totals
truncate tickets, totals
select count(*) from tickets
drop table tickets
begin
create table tickets (id int primary key) partition by range (id)
create table tickets_low partition of tickets for values from (0) to (100)
insert into tickets values (1), (2), (3), (4)
savepoint half
alter table tickets add column more int
rollback to half
insert into tickets_low values (5), (6), (7)
commit
select count(*) from tickets_low
begin
drop table tickets
rollback
select * from tickets
-- Code inside a shard sees only that shard's rows.
create function total() returns numeric language sql as 'select sum(balance) from accounts'
create function label_of(int) returns text language sql stable as 'select label from kinds where id = $1'
create function plain_count() returns bigint language sql stable as 'select count(*) from plain'
refused only one shard's rows: select total()
refused only one shard's rows: do $$ begin delete from accounts; end $$
select id, label_of(kind) from accounts
select id, plain_count() from accounts
create function renumber() returns trigger language plpgsql as $$ begin new.id := new.id + 1; return new; end $$
refused sets the shard key: create trigger renumber before insert on notes for each row execute function renumber()
do $$ begin create type mood as enum ('good', 'bad'); exception when duplicate_object then null; end $$
alter table accounts add column mood mood default 'good'
select mood, count(*) from accounts group by mood order by mood
select id, mood from accounts where id in (1, 2, 3, 4)
select mood from accounts where id = 3
insert into accounts (id) values (61), (62), (63) returning mood, array[id]
-- A new column's rows all get one time, and later rows their own.
drop schema public cascade
create schema public
create table notes (id int, n int)
create table tags (id int primary key)
insert into notes select n, n from generate_series(1, 9) n
insert into tags values (1)
alter table notes add column seen timestamptz not null default now() check (seen <= now()), add day date default current_date
alter table tags add made timestamp default current_timestamp
copies: tags
alter table notes alter n type timestamptz using now()
insert into notes (id) select n from generate_series(11, 19) n
select count(distinct seen), count(distinct n) from notes
defaults: notes
-- Functions are found in checks, and where they are written as columns.
create function few(int) returns bool language sql as 'select $1 > count(*) from notes'
refused check: alter table tags add check (few(id + 99))
create domain many as int check (few(value))
refused check: alter table tags add size many
create function uses(tags) returns bigint language sql as 'select count(*) from notes'
refused "uses": select t.uses from tags t
select n.count from notes n
-- Code that reads no table may have any words in it.
create function even(n text) returns bool language plpgsql as 'declare temp int := substring(n from 1 for 1);
  begin if temp < 0 then raise ''no notes''; end if; return temp % 2 = 0; end'
alter table notes add code text check (even(code))
insert into notes (id, code) values (21, '2'), (22, '4'), (23, '6')
-- Operators and casts call functions too.
create function beyond(int, int) returns bool language sql as 'select $1 + $2 > count(*) from notes'
create operator >>> (function = beyond, leftarg = int, rightarg = int)
refused "beyond": select 5 >>> 5
refused "beyond": create view late as select id from tags where id >>> 5
create function wrapped() returns bool language sql as 'select 5 >>> 5'
refused "beyond": select wrapped()
refused cast from: create cast (tags as bigint) with function uses
refused operator +: create operator + (function = uses, rightarg = tags)
create function doubled(tags) returns bigint language sql as 'select $1.id * 2::int8'
create cast (tags as bigint) with function doubled
select t::bigint from tags t
-- So do aggregates, defaults of arguments and changes of type.
create function step(bigint, int) returns bigint language sql as 'select count(*) from notes'
create aggregate stepped(int) (sfunc = step, stype = bigint)
refused "step": select stepped(1)
create function given(n bigint default step(0, 0)) returns bigint language sql as 'select n'
refused "step": select given()
create function named(n text default 'notes') returns text language sql as 'select n'
select named()
create table lookup as select 7 as n
create function looked_up() returns int language sql stable as 'select n from lookup'
alter table notes add rank int
refused "step": alter table lookup alter n type bigint using step(0, 0)
refused first shard: alter table notes alter rank type bigint using looked_up()
alter table notes alter rank type bigint using abs(id), add serial_no int
alter table lookup alter n type bigint using looked_up()
-- A word of a default's type is no table, and nor is a variable of a conversion that has no query.
create table zone (n int)
create function stamped(n bigint, at timestamptz default null) returns bigint language sql as 'select n + 1'
update notes set rank = stamped(rank)
create function "Step up"() returns bigint language sql as 'select step(0, 0)'
create function quoted(n bigint default "Step up"()) returns bigint language sql as 'select n'
refused "step": select quoted()
create function celsius(temp bigint, notes int) returns numeric language sql as 'select (temp - notes) / 1.8'
alter table notes alter rank type numeric using celsius(rank, 32)
select id, rank from notes
