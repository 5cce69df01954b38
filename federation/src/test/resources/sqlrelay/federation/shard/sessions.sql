begin
update accounts set balance = 1 where id = 1
savepoint one
update accounts set balance = 2
23505: insert into accounts (id) values (40), (41), (42), (3)
25P02: select * from accounts where id = 2
rollback to one
update accounts set balance = 3 where id in (2, 3, 4)
select sum(balance) from accounts
release one
commit
select * from accounts
begin
delete from accounts
22012: select 1 / 0
commit
select count(*) from accounts
begin isolation level repeatable read
select balance from accounts where id = 1
update accounts set balance = balance + 1
select sum(balance) from accounts
commit
begin read only
25006: update accounts set balance = 0
rollback
set timezone = 'Asia/Tokyo'
select id, timestamptz '2024-01-01 00:00Z' + id * interval '1 hour' from accounts
reset timezone
create schema other
create table other.notes (extra int, id int)
insert into other.notes values (1, 11), (2, 12), (3, 13), (4, 14)
set search_path = other, public
insert into notes values (5, 15)
select * from notes where id = 15
reset search_path
select count(*) from notes
drop schema other cascade
create temp table picks as select id from accounts where id % 7 = 0
begin
insert into picks values (1)
update accounts set name = 'picked' where id in (select id from picks)
commit
select a.name from accounts a join picks using (id)
drop table picks
prepare one (int) as select name from accounts where id = $1
prepare many as select count(*) from accounts where id > $1
execute one (7)
execute one (8)
execute many (3)
prepare cut (char, numeric(3,1)) as insert into notes (body, id, account) values ($1, $2 * 100, $3) returning *
execute cut ('abc', 1.26, 2.6)
deallocate one
deallocate many
26000: execute one (7)
begin
declare everyone cursor for select 1 from accounts
fetch 12 from everyone
move 3 in everyone
fetch all from everyone
fetch everyone
declare sorted scroll cursor for select id from accounts order by id
fetch last from sorted
close sorted
declare one cursor for select id from accounts where id = 2 for update
fetch one
update accounts set name = 'current' where current of one
commit
select name from accounts where id = 2
