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
