-- H4
23505: insert into accounts (id) values (101), (102), (103), (104), (7), (105)
23514: insert into orders values (1, 9, 1), (2, 9, 1), (3, 9, 0), (4, 9, 1)
23503: insert into orders values (1, 9, 1), (2, 9, 1), (77, 9, 1)
select * from orders
insert into accounts (name, id) values ('a', 40), ('b', '41'), ('c', 42.4), ('d', 40 + 3), ('e', -44), (upper('f'), '45'::int) returning id, name
select name from accounts where id = 41
select name from accounts where id = 42
select name from accounts where id = 43
select name from accounts where id = -44
insert into accounts values (46)
insert into accounts as a (id, name) values (1, 'x'), (50, 'y'), (2, 'z'), (51, 'w') on conflict (id) do update set name = a.name || excluded.name returning *
insert into accounts (id) values (1), (52), (2), (53), (54) on conflict do nothing returning id
insert into accounts (id) values (1), (55), (56) on conflict do nothing
insert into accounts (id, balance) values ((select max(id) + 1 from accounts), (select sum(balance) from accounts)) returning id, balance
42804: insert into accounts (id) values (60), (true)
42601: insert into accounts (id, name) values (60, 'a'), (61)
42703: insert into accounts (id, nothing) values (60, 'a'), (61, 'b'), (62, 'c')
23502: insert into accounts (name) values ('no key')
22P02: insert into accounts (id) values (60), ('sixty')
select * from accounts
insert into notes select id + 100, id, name from accounts
insert into notes (body, id) select count(*), kind from accounts group by kind returning *
insert into notes select * from notes where false returning id
with few as (select id from accounts order by id limit 3) insert into notes (id) select id * 1.5 from few
insert into notes default values
insert into plain select id + 100, kind from accounts returning *
with gone as (delete from notes where id = 1 returning *) select body from gone
select * from notes
select * from notes where id = 2
select * from plain
-- Sequences are the first shard's.
create table tickets (id bigint generated always as identity primary key, serial serial, data bytea default '\x00ff', twice bigint generated always as (id * 2) stored)
insert into tickets default values returning *
insert into tickets (data) values ('\x5c27'), (null), (default), ('a') returning *
insert into tickets (id, serial) values (default, default), (default, nextval('tickets_serial_seq') + 100)
select currval('tickets_id_seq')
insert into tickets (data) select data from tickets where id = 2 returning *
428C9: insert into tickets (id) values (90), (91), (92)
428C9: insert into tickets (id) values (90)
insert into tickets (id) overriding system value values (90), (91), (92)
insert into tickets (id) overriding user value values (90) returning id
select * from tickets
select * from tickets where id = 5
refused can't change the shard key: insert into accounts (id) values (1) on conflict (id) do update set id = accounts.id + 1000
refused within WITH: with gone as (delete from notes returning *) select * from gone
refused MERGE: merge into notes n using accounts a on a.id = n.account when matched then delete
-- A row may read the number that it has drawn, and one row of VALUES may stand for several.
drop table tickets
create table tickets (id serial, code text default 'T' || currval('tickets_id_seq'), n int)
insert into tickets (n) values (1), (2), (3) returning *
insert into tickets (n, id) values (nextval('tickets_id_seq'), nextval('tickets_id_seq')), (nextval('tickets_id_seq'), 50) returning *
insert into tickets (n, id) values (currval('tickets_id_seq'), nextval('tickets_id_seq')) returning *
with batch as (select nextval('tickets_id_seq') n) insert into notes (id, account) values (75, (table batch)), (76, (table batch)) returning *
insert into tickets (code, n) values (default, generate_series(1, 3)) returning *
insert into notes (id, account) values (unnest(array[71, 72, 73]), 1)
insert into notes (id, account) values (74, unnest(array(select id from accounts where id < 4)))
select * from notes where id between 71 and 74
-- A row can't be updated twice, however the rows are sent.
21000: insert into accounts (id) select n % 2500 + 1000 from generate_series(1, 2501) n on conflict (id) do update set name = 'twice'
21000: insert into plain select n % 2500 + 1000 from generate_series(1, 2501) n on conflict (id) do update set account = 1
insert into accounts (id) select n + 1000 from generate_series(1, 2100) n on conflict (id) do update set name = 'once'
21000: insert into accounts as a (id) values (1), (2), (3), (4), (5), (6), (1) on conflict (id) do update set name = 'twice' where a.id > 0 returning id
insert into accounts as a (id) values (1), (2), (3), (4), (5), (6), (1) on conflict (id) do update set balance = a.balance + 1 where a.id > 1 returning id, balance
-- A random WITH query has one answer, over the rows of all shards.
with lucky as (select id from accounts order by random() limit 1) insert into notes (id, account) values (81, (table lucky)), (82, (table lucky)), (83, (table lucky))
select count(distinct account) from notes where id between 81 and 83
with ids as (select id from accounts), s as (select count(*) n, random() from ids) insert into notes (id, account) values (84, (select n from s)), (85, (select n from s)) returning *
with ids as (select id from accounts), s as (select count(*) n, random() from ids) insert into notes (id, account) values (86, (select n from s)) returning *
-- Rows that depend on each other go in one statement.
drop table notes
create table notes (id int, no int, parent int, primary key (id, no), foreign key (id, parent) references notes)
insert into notes select 1, n, 2101 - n from generate_series(1, 2100) n
insert into plain select no + 10000 from notes returning (select count(*) from plain)
