insert into notes (id, body) values (007, 'a'), ('  8 ', 'b'), (9.5, 'c'), (1e1, 'd'), ('+11', 'e'), (-0, 'f'), (12.4::int, 'g'), (null::int, 'h')
insert into notes (id, body) values (13.5, 'rounded')
insert into "notes" ("body", "id") values ('quoted', 15)
insert into PUBLIC.NOTES (ID) values (- 16)
select * from notes where id = 7
select * from notes where id = '08'
select * from notes where id = 10.0
select * from notes where id = 13.5
select * from notes where id = 13.5::int
select * from notes where id = 14::float8
select * from notes where 15 = "notes"."id"
select * from notes where id = -16
select * from U&"n\006Ftes"
select * from notes where id is null
select * from notes where id is not distinct from null
select * from notes where id in (7, null, 11)
select * from notes where id not in (7, 11)
select * from notes where not id = 7
select * from notes where not (id = 7 and body = 'a')
select * from notes where id = 7 or body = 'b'
select * from notes where body = 'b' or body = 'a' and id = 7
select * from notes where id = 7 is not true
select * from notes where (id = 7) = false
select * from notes where id = 7 + 1
select * from notes where id = any ('{7,8,11}')
select * from notes where case when body > 'a' and id = 7 and true then false else true end
select * from notes where id = 1 and account in (select id from accounts)
select * from notes where exists (select from accounts where id = 5)
select * from notes n where id = 1 and not exists (select from accounts where id = n.account)
select * from notes n (account, id) where id = 6
select id, (select count(*) from notes) from notes where id = 7
select * from accounts a left join notes n on n.id = a.id and a.id = 7
select * from accounts full join notes using (id) where id = 0
with notes as (select account as id from notes) select * from notes where id = 6
select id from notes where id = 7 union all select id from notes where id = 8
select id, count(*) from notes group by rollup (id) having id = 7 or id is null
insert into accounts (id, name) values (1, 'x'), (2, 'y'), (31, 'z') on conflict (id) do update set name = excluded.name, id = excluded.id
insert into accounts (id, name) values (3.4, 'x') on conflict do nothing
select * from accounts
delete from notes where not id in (7, 8) or id is null
select * from notes
create schema other
create table other.notes (body text, id text)
set search_path = other, public
insert into notes values ('a', '007'), ('b', '7')
select * from notes where id = '007'
select * from public.notes where id = '007'
reset search_path
select * from notes where id = '007'
drop schema other cascade
-- Columns named with their schema, as Prisma writes them.
create table tickets (id serial primary key, title text)
insert into "public"."tickets" ("title") values ('a'), ('b') returning "public"."tickets"."id"
insert into public.tickets values (1, 'c'), (2, 'd'), (9, 'e') on conflict (id) do update set title = public.tickets.title || 'x'
update public.tickets set id = public.tickets.id + 20 where public.tickets.id < 3 returning public.tickets.title
update public.tickets set title = 'y' where exists (select from public.accounts where public.accounts.balance > public.tickets.id * 15)
select public.tickets.title from public.tickets where public.tickets.id = 21 order by 1 limit 1 for update
create view titles as select id, title from tickets
select public.titles.title from public.titles where public.titles.id > 9
create schema other
create table other.tickets (id int, name text)
insert into other.tickets select id, name from accounts
select * from public.tickets, other.tickets where other.tickets.id = 3
select id from public.tickets where exists (select from other.tickets where public.tickets.id = 21 and name = 'zoe' and other.tickets.id < 5)
-- A type that is not on the search path.
create type other.color as enum ('red', 'green')
alter table tickets add color other.color default 'red', add colors other.color[] default '{green}'
insert into tickets (color, colors) select color, colors from tickets
select id, color::text from tickets order by id
update tickets set color = (select max(color) from tickets)
drop schema other cascade
