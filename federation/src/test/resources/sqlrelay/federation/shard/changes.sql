update accounts set balance = balance + 1 where kind = 2
update accounts set balance = 0 where id in (1, 2, 3) returning id, balance
update accounts set name = 'none' where false returning *
23514: update orders set amount = amount - 1
update accounts a set balance = (select sum(amount) from orders o where o.account = a.id) where id < 25
update accounts a set name = k.label from kinds k where k.id = a.kind
update accounts a set name = n.body from notes n where n.account = a.id and n.id < 3 returning a.id, n.id
update accounts set balance = (select max(balance) from accounts) where id = 4
update accounts set kind = 1 where id in (select account from plain)
update notes set body = (select name from accounts a where a.id = notes.account)
update plain set account = (select count(*) from orders)
delete from plain p using accounts a where a.id = p.id and a.kind = 2
delete from accounts where balance < (select avg(balance) from accounts) / 4 returning id
delete from orders o using accounts a where a.id = o.account and a.kind = 3
select * from accounts
select * from orders
select * from plain
-- H4
update accounts set id = id + 1000 where id > 22 returning *
select name from accounts where id = 1025
select name from accounts where id = 25
update accounts set id = 2000, name = 'moved' where id = 1026
select name from accounts where id = 2000
update accounts set id = 2000, name = 'stayed' where id = 2000
update accounts set (name, id) = ('both', id - 100) where id between 1023 and 1025
23505: update accounts set id = 2000 where id = 1027
23503: update accounts set id = id + 500 where id in (select account from orders)
update orders set account = 1028, no = account * 10 + no where amount > 30
23503: update orders set account = 999 where account = 12 and no = 1
update notes set id = null where id = 2
update notes n set id = a.id * 7 from accounts a where a.id = n.account
update notes set id = 5 where false returning body
select * from accounts
select * from orders
select * from orders where account = 1028
select * from notes
delete from accounts
select count(*) from orders
refused can't use a sequence: update notes set account = nextval('kinds_id_seq')
-- One statement has one time.
create table tickets (id int, made timestamptz default now(), seen timestamp)
insert into tickets (id, seen) values (1, localtimestamp), (2, now()), (3, now()), (4, current_timestamp), (5, now())
select count(distinct made), count(distinct seen) from tickets
update tickets set made = pg_catalog.now(), seen = current_timestamp(6) returning current_date
select count(distinct made), count(distinct seen) from tickets
-- So has a transaction, whichever shard it begins on.
truncate tickets
begin
insert into tickets (id, seen) values (1, now())
insert into tickets (id, seen) values (11, now())
insert into tickets values (12)
insert into tickets values (13, default, localtimestamp)
insert into tickets (id, seen) values (14, now()), (15, now()), (16, current_timestamp)
insert into tickets (id, seen) select n, now() from generate_series(20, 25) n
update tickets set seen = now(), made = default where id = 12
update tickets set made = default where id > 20
insert into kinds (label) values ('timed 1')
select count(distinct made), count(distinct seen), count(*) filter (where made = now() and seen = localtimestamp) from tickets
select count(*) from kinds where made = now()
select id, current_date, 1 as localtime from tickets where made = now()
select current_date, made = now() from tickets where id = 11
select current_date, made = now() from tickets where id = 13
commit
truncate tickets
begin
insert into tickets (id, seen) values (2, now())
insert into tickets (id, seen) values (11, now())
insert into tickets values (12)
insert into tickets values (13, default, localtimestamp)
insert into tickets (id, seen) values (14, now()), (15, now()), (16, current_timestamp)
insert into tickets (id, seen) select n, now() from generate_series(20, 25) n
update tickets set seen = now(), made = default where id = 12
update tickets set made = default where id > 20
insert into kinds (label) values ('timed 2')
select count(distinct made), count(distinct seen), count(*) filter (where made = now() and seen = localtimestamp) from tickets
select count(*) from kinds where made = now()
select id, current_date, 1 as localtime from tickets where made = now()
select current_date, made = now() from tickets where id = 11
select current_date, made = now() from tickets where id = 13
commit
truncate tickets
begin
insert into tickets (id, seen) values (3, now())
insert into tickets (id, seen) values (11, now())
insert into tickets values (12)
insert into tickets values (13, default, localtimestamp)
insert into tickets (id, seen) values (14, now()), (15, now()), (16, current_timestamp)
insert into tickets (id, seen) select n, now() from generate_series(20, 25) n
update tickets set seen = now(), made = default where id = 12
update tickets set made = default where id > 20
insert into kinds (label) values ('timed 3')
select count(distinct made), count(distinct seen), count(*) filter (where made = now() and seen = localtimestamp) from tickets
select count(*) from kinds where made = now()
select id, current_date, 1 as localtime from tickets where made = now()
select current_date, made = now() from tickets where id = 11
select current_date, made = now() from tickets where id = 13
commit
-- A subquery has one answer for all shards, and keeps its collation and its locks.
insert into accounts (id, name) select n, (array['anna', 'Bert', 'Émile', 'zoe'])[n % 4 + 1] from generate_series(1, 30) n
update accounts set extra = (select to_jsonb(gen_random_uuid()))
select count(distinct extra) from accounts
insert into notes (id, body) select id + 900, (select random()::text) from accounts
select count(distinct body) from notes where id > 900
with ids as (select id from accounts), lucky as (select id from ids order by random() limit 15) update accounts a set kind = 1 from lucky where lucky.id = a.id
select count(kind) from accounts
(select id, random() < 2 from accounts)
update accounts a set balance = 1 from (select id, name from accounts) s where s.id = a.id and s.name between 'b' and 'f' returning a.id
with next as (select id from accounts where id < 4 for update) update accounts a set balance = 2 from next where next.id = a.id
refused locks rows: with next as (select id from accounts order by id limit 1 for update skip locked) delete from accounts a using next where next.id = a.id
-- Each shard has a row at the same position.
refused ctid: delete from accounts where ctid in (select ctid from accounts where name = 'zoe')
refused ctid: update accounts set name = 'x' where ctid = '(0,1)'
insert into notes (id) values (901), (902), (903)
delete from notes a using notes b where a.id = b.id and a.id > 900 and a.ctid > b.ctid
insert into notes (id) values (901), (902), (903)
delete from notes a where id > 900 and ctid <> (select min(b.ctid) from notes b where b.id = a.id) returning id, ctid is null
insert into notes (id) values (901), (902), (903)
delete from notes a where id > 900 and ctid not in (select ctid from notes b where b.id = a.id order by b.ctid limit 1)
refused ctid: delete from notes where ctid < '(0,3)'
refused ctid: delete from notes where ctid = ('(0,' || 1 || ')')::tid
refused ctid: delete from notes using (values ('(0,1)'::tid)) v (place) where ctid = place
refused ctid: delete from notes where id in (select id from accounts where ctid between '(0,1)' and '(0,2)')
refused xmin: delete from notes where xmin = '700'
update notes set body = 'x' where account = 5 and xmin = '1'
-- Rows that move keep their own table, and are told apart while a deferred key is not unique.
create table old_notes (since date) inherits (notes)
insert into old_notes (id, since) select n, '2020-01-01' from generate_series(801, 809) n
refused inherits: update notes set id = id + 10 where id between 801 and 809
update old_notes set id = id + 10
drop table tickets
create table tickets (id int primary key deferrable initially deferred, was int)
insert into tickets select n, n from generate_series(1, 4000) n
update tickets set id = id + 1
select count(*), count(distinct was), max(id - was), min(id - was) from tickets
-- A function in FROM, or a view, gives all shards the same random value.
update notes set body = x::text from gen_random_uuid() x
select count(distinct body) from notes
update notes set body = u.x || n from unnest(array[(select gen_random_uuid()::text)]) with ordinality as u (x, n)
select count(distinct body) from notes
with one as (select 1 n) update notes set body = unnest from pg_catalog.unnest(array[random()::text || (table one)])
select count(distinct body) from notes
select id from accounts, lateral concat(id, random()) x where id < 9
create view chance as select gen_random_uuid() x
update notes set body = x from chance
select count(distinct body) from notes
-- Only a table's own xmin is a system column.
create type bounds as (xmin int, xmax int)
create function around(xmin int) returns bounds language sql immutable as 'select $1 - 1, $1 + 1'
create function xmax(int) returns int language sql immutable as 'select $1 + 1'
create view frame as select min(id) xmin, max(id) xmax from kinds
select id from accounts, around(id) b where b.xmin > 3 and (around(xmin => id)).xmax < xmax(8)
select id from accounts cross join around(id) where xmin > 20
select id from accounts, lateral (select id - 1 as xmin, abs(id) xmax) b where b.xmin > 20
select id from accounts join (values (2, 5)) b (xmin, xmax) on id between b.xmin and b.xmax
select id from accounts, frame f where id > f.xmin and id < (select xmax from frame)
with b (xmin, xmax) as (values (2, 5)) update accounts set name = 'in' from b where id between b.xmin and b.xmax
refused xmin: select id from accounts a, lateral (select a.xmin::text::int8 as xmin) b where b.xmin > 9
refused xmin: delete from accounts where (id > 0) and (xmin::text, 1) > ('700', 0)
refused xmin: delete from accounts where xmin::text = '700'
update accounts set name = 'x' where kind = 1 and xmin::text::int8 = 1
update accounts set name = 'y' where id < 9 returning id, xmin::text <> ''
insert into accounts (id) values (1), (2), (71), (72) on conflict (id) do update set name = 'z' returning id, (xmax = 0)
refused xmin: select id from accounts join (values (700)) v (version) on xmin::text::int8 > version
refused ctid: delete from notes where exists (select from unnest('{"(0,1)"}'::tid[]) place where ctid = place)
-- Rows that are brought from other shards have no system columns.
refused system column: update notes n set body = 'x' from accounts a where a.id = n.account and (a).xmin <> '0'
refused system column: update notes n set body = 'x' from accounts a where a.id = n.account and a.xmin = '1'
refused system column: delete from notes n where exists (select from accounts where id = n.account and xmin <> '0')
refused system column: update notes n set body = 'x' from plain p where p.account = n.account and p.xmin <> '0'
refused system column: update plain p set account = 0 from accounts a where a.id = p.account and a.xmin = '1'
refused system column: delete from notes where account in (select max(id) from accounts where xmin <> '0')
refused system column: insert into plain select max(id) + 100 from accounts where xmin <> '0'
refused system column: select id from plain p where exists (select from accounts where id = p.account and xmin::text = p.xmin::text)
update notes n set body = 'x' from accounts a where a.id = n.account and n.xmin <> '0'
delete from notes n where xmin <> '0' and exists (select from accounts where id = n.account and id > 29)
update notes n set body = 'y' from accounts a join kinds k on k.id = 1 where a.id = n.account returning xmin::text <> ''
insert into plain select max(account) + 100 from notes returning xmax = 0
insert into accounts (id) select n.account + 200 from notes n join accounts a on a.id = n.account group by 1 returning xmax = 0
