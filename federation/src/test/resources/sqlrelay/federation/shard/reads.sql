-- H1
select avg(balance), avg(id), count(distinct kind), count(*), min(name), max(balance) from accounts
select sum(balance), avg(balance), count(*) from accounts where id < 0
-- H2
select kind, count(*), sum(balance) from accounts group by kind having count(*) > 7
select name, kind from accounts group by kind, name having avg(balance) > 150
-- H3
select id from accounts order by name desc nulls last, balance limit 7 offset 9
select name from accounts order by kind, id desc offset 25
select id from accounts where balance > (select avg(balance) from accounts)
select a.id, n.body from accounts a join notes n on n.account = a.id
select a.id, n.body from accounts a full join notes n on n.account = a.id
select id, rank() over (partition by kind order by balance) from accounts
select distinct kind from accounts
select id from accounts except select account from orders
-- By key
select * from accounts where id = 7
select * from accounts where 7 = id and name is not null
select * from accounts where id = '07'
select * from accounts where id = 7.0
select * from accounts where id = 7.5
select * from accounts where id = -7
select * from accounts where id = 6.6::int
select * from accounts where id = 3 + 4
select * from accounts where id in (1, 2, 3, 4)
select * from accounts where id = 1 or id = 2
select * from accounts where not id = 1
select * from accounts where id = 1 is not true
select * from accounts where balance between 1 and 200 and id = 9
select * from accounts where balance between 0 and id = true
select * from accounts where case when kind = 1 and id = 5 and true then false else true end
select * from accounts as a (kind, id) where id = 2
select * from accounts a left join orders o on o.account = a.id and a.id = 3
select * from accounts a left join orders o on o.account = a.id where a.id = 3
select * from accounts a left join orders o on o.account = 3
select * from accounts a right join orders o on o.account = a.id and o.no = 1
select * from accounts a, notes n where a.id = 6 and n.account = a.id
select * from accounts join notes using (id) where id = 2
select * from accounts a full join notes using (id)
select count(*), (select count(*) from orders) from accounts where id = 3
select id, (select sum(amount) from orders o where o.account = a.id) from accounts a
select id from accounts where exists (select from notes where id = 2)
select id from accounts where id = 2 union all select id from accounts where id = 3
with accounts as (select 1 as id) select * from accounts where id = 1
with recursive chain as (select id from accounts where id = 1 union all select a.id from accounts a join chain c on a.id = c.id + 1) select count(*) from chain
select k.label, a.id from kinds k left join accounts a on a.kind = k.id and a.balance > 290
select a.id, k.label from accounts a left join kinds k on a.kind = k.id
select a.name from accounts a join plain p on p.account = a.id
select 1 as from, id is distinct from 3 from accounts
table notes
select * from notes where id is null
select id from accounts where id < 9 for update
-- Syntax that is PostgreSQL's own
select extra ->> 'n', array_agg(id order by id) from accounts group by 1
select distinct on (kind) kind, id from accounts order by kind, id desc
select percentile_disc(0.5) within group (order by balance) from accounts
create view rich as select id, balance from accounts where balance > 100
create view richest as select max(balance) from rich
select count(*) from rich
select * from richest
select * from rich r where r.id = 20
22012: select 1 / (id - 17) from accounts
42703: select nothing from accounts order by 1
42P01: select * from nowhere
42601: select from where
refused locks rows: select id from accounts order by id limit 1 for update
refused system column: select count(distinct ctid) from accounts
refused GROUP BY must also list: select a.name, json_agg(o order by no) from accounts a join orders o on o.account = a.id group by a.id
refused ctid: select * from accounts where ctid = '(0,1)'
refused ctid: select * from accounts a where '(0,1)'::tid = a.ctid
select id from accounts where id = 1 and ctid = '(99,1)'
refused ctid: select id from accounts where ctid >= '(0,0)' and ctid < '(0,5)'
refused ctid: select id from accounts where ctid::text = '(0,1)'
refused ctid: select id from accounts where (id, ctid) in ((1, '(0,1)'), (2, '(0,2)'))
refused xmin: select id from accounts where xmin::text::int8 > 700
refused xmin: select id from accounts a where a.xmin = '700'
refused tableoid: select id from accounts where tableoid = 16400
select id, ctid is null, tableoid::regclass from accounts where tableoid = 'accounts'::regclass and xmin <> 0
select id from accounts a where cast(a.tableoid as regclass)::text = 'accounts'
select a from accounts a order by id
select accounts, id from accounts order by name, id limit 5
select a, o as whole from accounts a left join orders o on o.account = a.id order by a.id, o.no
