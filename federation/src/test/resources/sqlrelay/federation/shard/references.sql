insert into kinds (label) values ('lead'), ('iron') returning id, label
insert into kinds (label) values ('iron'), ('zinc') on conflict (label) do update set made = clock_timestamp() returning id
insert into kinds (label) select name from accounts where id < 3 order by id returning id
update kinds set made = clock_timestamp() + random() * interval '1 day'
update kinds set id = 70 where label = 'zinc'
update kinds k set label = label || (select count(*) from accounts a where a.kind = k.id) returning label
delete from kinds where label like 'lead%' returning id
23503: delete from kinds where id = 1
23505: insert into kinds (label) values ('new'), ('new')
create function stamp() returns trigger language plpgsql as $$ begin new.made := clock_timestamp(); return new; end $$
create trigger stamp before insert or update on kinds for each row execute function stamp()
update kinds set label = upper(label)
drop trigger stamp on kinds
create trigger stamp before update on public.kinds for each row execute function stamp()
update kinds set label = label
copies: kinds
drop trigger stamp on public.kinds
select id, label from kinds
copies: kinds
create table tags (name text, weight float8 default random())
insert into tags values ('a'), ('a'), ('b')
update tags set name = 'c' where name = 'b'
delete from tags where name = 'a'
refused different: update tags set weight = random()
refused other rows in the reference table: alter table tags add column luck float8 default random()
alter table tags add column fixed int default 3
select name, fixed from tags
copies: tags
spread tags: 1, 1, 1
spread plain: 3, 0, 0
