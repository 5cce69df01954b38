-- One query a line. Each has one right order, or fails.

-- Arithmetic, and its errors.
select id, 7 / 2, -7 / 2, -7 % 2, id / 3.0, n / 3, m / n, 1 / 3.0, 10000 / 3.0, n % 0.3 from my.t where n <> 0 order by id
select avg(k), avg(b), avg(n), avg(m), avg(f), sum(k), sum(b), sum(s), sum(k) / 7, sum(b) / 7 from my.t
select avg(k), sum(n), count(*), count(k), max(v), bool_or(k > 0) from lite.t where id < 0
select sum(case when k > 100 then n else 0 end), sum(case when k > 1 then n else 0 end), coalesce(sum(m) filter (where false), 0) from my.t
select id / 0 from my.t
select n / 0 from lite.t
select f / 0 from my.t
select id * 2147483647 from my.t
select b * 9000000000000000000 from lite.t
select s * 1000::smallint from my.t
select f * 1e308 * 100 from my.t
select (m * 1000)::numeric(4,2) from my.t
select b::int from my.t
select v::int from my.t
select id from my.t where k <> 0 and 10 / k > 2 order by 1
select id from lite.t where n <> 0 and 10 / n > 2 order by 1
select id from lite.t where n = 0 or n is null or 10 / n > 2 order by 1
select id, case when k = 0 then null else 10 / k end from my.t order by 1
select m * m * m * m * m, round(m, -1), ceil(m), floor(n), round(f), trunc(f), abs(-m), -f, f::numeric, m::real from my.t order by id
select (select k from my.t) from pg.t
-- A failure long after the first rows.
select 1 / (a.id * b.id * c.id * d.k::text::int - 384000) from lite.t a, my.t b, pg.t c, (select 6 as k from lite.t where id < 30) d

-- Text.
select c, c || '|', length(c), c::text, c::varchar(1), v::char(3), c = v, c = v::text, concat(c, v, id), c like 'a' from my.t order by id
select v, count(*) from my.t group by v order by v
select c, count(*) from my.t group by c order by c
select count(distinct v), count(distinct c), min(v), max(c) from my.t
select a.id, b.id from my.t a join my.t b on a.v = b.v order by 1, 2
select id from my.t where v in ('a', 'É', '') or c = 'ab  ' order by 1
select left(v, -1), right(v, 1), replace(v, 'a', 'xx'), position('b' in v), ltrim(v, 'a'), substring(v from 2 for 1), trim(both 'a' from v) from lite.t order by id
select v from my.t where v ~ '^[a-z]' and v similar to '%b' order by v collate "C" desc
select distinct v collate "en-x-icu" from my.t order by 1
select w, min(w) over (), rank() over (order by w desc) from pg.odd join my.t using (id) where w < 'f' order by w
select id, v like 'z!_%' escape '!', to_char(n, '999D9'), initcap(v), split_part(v, ' ', 1) from my.t order by 1

-- Types that the engine does not have.
select o.id, x, z, i, j, u, y, w, r, o, o.d from pg.odd o join my.t using (id) order by id
select sum(x), avg(x), min(x), max(z), min(i), sum(i), count(distinct e), min(o.d), sum(x * n) from pg.odd o join lite.t using (id)
select e::text, count(*) from pg.odd join my.t using (id) group by e order by e
select id, j ->> 'a', a[1], z::date, extract(hour from z), o.d > t.d, z > t.t, t.t + i from pg.odd o join my.t t using (id) order by x
select id, y = '\x00ff', u = 'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11', r * 2::real, r + 1, o::text, o is not true from pg.odd join lite.t using (id) order by i, 1
select t - timestamp '2024-01-01', d - date '2024-01-01', d + interval '1 year 2 days', date_part('doy', t), t::time, age(d, t) from my.t order by id
select count(*) from my.t where d < current_date and t < now() - interval '1 day' and d > 'January 5, 2024'

-- Aggregates that only PostgreSQL has.
select k, string_agg(v, ',' order by id), stddev(n), var_pop(s), percentile_disc(0.5) within group (order by m) from my.t group by k order by k
select array_agg(distinct k)::text, json_agg(v order by id) filter (where id < 4)::text from lite.t
select k, v, count(*), grouping(k, v) from my.t where id < 9 group by rollup (k, v) order by 4, 1, 2
select k, s > 0, sum(n) from lite.t group by cube (1, 2) order by 1, 2, 3
select id, v, count(*) from my.t group by id order by id
select v, count(*) from my.t group by k
select 1 from my.t having count(*) > 1
select 5 from (select count(*) from my.t) s
select 'x', count(*) from my.t where id < 0 group by 1
select a.k, count(*), sum(b.n), min(a.v), count(distinct a.s), avg(b.m) from pg.t a join my.t b on a.k = b.k group by 1 order by 1
select count(*), sum(b.n) from pg.t a, my.t b where a.id < 0
select a.k, count(*) from pg.t a, my.t b where b.id < 0 group by 1

-- Windows.
select id, lag(n) over w, lead(v, 2, 'none') over w, ntile(3) over w, first_value(c) over w, cume_dist() over w from my.t window w as (partition by k order by id) order by id
select id, avg(n) over (order by id rows between 2 preceding and 1 following exclude current row), sum(s) over (order by k range 1 preceding), count(*) over (order by d range interval '31 days' preceding) from my.t order by id
select k, sum(sum(n)) over (order by k groups 1 preceding), string_agg(k::text, '') over (order by k) from lite.t group by k order by k
select distinct on (k) k, id, v from my.t order by k, n desc, id
select * from (select id, row_number() over (partition by k order by id desc) r from my.t) s where r <= 2 and id > 5 order by 1

-- Joins and subqueries.
select * from pg.t a join my.t b using (id, k) order by id
select id, a.k, b.s from (select id, k from my.t where id < 5) a natural full join (select id, s from lite.t where id between 3 and 8) b order by 1
select a.id, x.id, x.n from pg.t a left join lateral (select id, n from my.t b where b.k = a.k order by n, id limit 2) x on x.id > 3 order by 1, 2
select a.id, x.total from my.t a, lateral (select sum(n) + a.s total from lite.t b where b.k = a.k) x order by 1
select a.id, (select count(*) from my.t b where b.k = a.k), exists (select from lite.t c where c.id = a.s) from pg.t a order by 1
select k, (select max(id) from lite.t b where b.k = a.k), count(*) in (select id from pg.t where id < 4) from my.t a group by k order by k
select id from my.t a where exists (select 1 from pg.t b where b.k = a.k and not exists (select 1 from lite.t c where c.id = a.id and c.k = b.k)) order by 1
select id, (k, v) in (select k, v from lite.t), (k, id) > (2, 10), (k, s) in ((1, 2), (3, 4)) from my.t order by 1
select id from my.t where (k, v) in (select k, v from pg.t) order by 1
select a.id, b.one, b.id from my.t a left join (select id, 1 as one from my.t where k > 2) b on b.id = a.id order by 1
select a.id, b.id from pg.t a left join my.t b on a.k = b.k and a.id < 3 and b.s > 0 where b.id is null or b.id < 9 order by 1, 2
select a.id, b.id from (select id from pg.t where id = 3) a join (select id from my.t order by id desc limit 5) b on a.id = b.id
select a.id, b.id from pg.t a full join my.t b on a.id = b.k and a.id = 2 order by 1, 2
with big as (select k, sum(n) total from my.t group by k), top (most) as (select max(total) from big) select k from big, top where total = most
select k from my.t intersect all select k from lite.t order by 1
(select id, 'a' from my.t order by id limit 2) union all (select b, null from lite.t order by id desc limit 2) union all values (1.5, 'z') order by 1, 2
select x.name, count(t.id) from (values (1, 'one'), (2, 'two'), (99, null)) x (k, name) left join my.t t using (k) group by 1 order by 1
select g, count(t.id) from generate_series(1, 4) g left join my.t t on t.k = g group by g order by g
select id from my.t order by n desc, v, id offset 35 rows fetch first 3 rows only
select count(*) from (select random() r from my.t) s where r = r and r < 1
select relname from pg_class, my.t where relname = 'pg_class' and id = 1
select nosuch from my.t
select id from my.t a, pg.t b
select * from my.nosuch
select id from my.t limit -1

-- NOT belongs to each comparison, and clauses to the query in parentheses.
select id, v not like any (array['a%', '%b']), v not like all (array['a%', '%b']), v not ilike all (array['a%', '%b']) from my.t order by 1
select id, v not like all (select c::text from lite.t where id < 3 and c is not null) from my.t order by 1
(select id from my.t order by id limit 5) offset 2
(with a as (select id, k from my.t) select id from a) order by k, id
(select id from my.t order by id) order by k
select overlay(v placing 'x' from 2 for 1), (select k from lite.t where id = 1 union select 1 limit 0), (values (1)) from my.t order by id

-- A volatile function is called once for each row.
select count(distinct a.id) from pg.t a, my.t b where random() < 0.5
select a = a from (values (random())) v (a), my.t where id = 1
select count(case floor(random() * 2) when 0 then 'a' when 1 then 'b' end) from my.t
select count(case floor(random() * 2) when 0 then 'a' when 1 then 'b' end) from pg.t
select count(*) from my.t where floor(random() * 2) in (0, 1)
select count(distinct random()) from my.t
select max(nullif(floor(random() * 2), 1)) from my.t
select count(*) from my.t where greatest(random()::numeric, 0.5) < 0.5
select count(*) from (select atan2(random(), random()) r from my.t) s where r = atan2(1, 1)

-- LATERAL sees every table before it.
select a.id, x.y from my.t a, lite.t b join lateral (select a.k + b.k y) x on true where a.id = b.id order by 1
select id, (select max(x.y) from my.t a, lite.t b join lateral (select a.k + b.k y) x on true where a.id = b.id) from pg.t a order by 1
select id, (select max(x.y) from my.t a, (select id i from lite.t) b left join lateral (select k + i y) x on true where a.id = b.i) from pg.t order by 1
select a.id, x.y, z.w from my.t a, (lite.t b join lateral (select a.k + b.k y) x on true) left join lateral (select x.y + a.id w from pg.t c where c.id = b.k) z on true where a.id = b.id order by 1

-- Groups and frames at their edges.
select count(*), max((select min(k) from lite.t)), count(distinct (select 1 from lite.t where id = 1)) from my.t where id < 0
select 'x', k, count(*) from my.t group by 1, rollup (k) order by 2, 3
select o.id, doc::text, count(*) from pg.odd o join my.t t on t.k = o.id group by o.id order by 1
select id, doc::text from pg.odd group by id order by 1
select k, grouping(s) from my.t group by k
select id, nth_value(k, 0) over (order by id) from my.t order by id
select id, count(*) over (order by s range between 32767 preceding and 32767 following) from my.t order by id
select id, count(*) over (order by s range between 100000 preceding and current row) from my.t order by id
select id, o.d - t.d from pg.odd o join my.t t using (id) order by 1
select o.d - (case when t.id > 0 then null else t.d end) from pg.odd o join my.t t using (id) order by 1
select count(*) from (select distinct on ((select max(id) from lite.t b where b.k = a.k)) id from my.t a order by (select max(id) from lite.t b where b.k = a.k), id) q
-- The order of a subquery's rows, and that of DISTINCT ON.
select id from (select id from my.t order by k desc, id) q limit 5
select id, (select count(*) from my.t) from (select id from my.t order by k desc, id) q
(select id from my.t order by s desc, id) union all (select id from my.t order by s, id)
select string_agg(id::text, ','), count(*) from (select id, k from my.t order by s desc, id) q where k in (select id from lite.t)
select distinct on (k) k from my.t
select distinct on (k, s) k, s from my.t order by k desc
-- A list takes one type before it is compared.
select c in ('a '::text, 'b'), c in ('a '::text, 'A ', v), v in ('a '::char(3), 'x') from my.t order by id
select r in (0.1, 0.2, t.n), 16777216 + t.id in (16777216::real, 1::real) from pg.odd join my.t t using (id) order by id
-- A subquery that is written twice.
select (select max(id) from lite.t b where b.k = a.k), count(*) from my.t a group by (SELECT max(id)  from lite.t b where b.k = a.k) order by 1
select k in (select k from lite.t where id < 4), count(*) from my.t group by k in (select k from lite.t where id < 4) order by 1
select distinct exists (select 1 from lite.t b where b.s = a.s) from my.t a order by exists (select 1 from lite.t b where b.s = a.s)
select (select 'a'), (select 'A'), (select random()) = (select random()) from my.t where id = 1
-- Errors that one server has, and has not.
select (-2147483647 - id) % -id, (-9223372036854775807 - id) % -id from my.t where id = 1
select string_agg((10 / k)::text, '' order by id) filter (where k <> 0) from my.t
select count(*) over (order by id rows null preceding) from my.t
select count(*) over (groups 1 preceding) from my.t
select count(*) over (w partition by s) from my.t window w as (order by k)
select nth_value(k, id - 3) over (order by id) from my.t
select id from my.t order by 'k'
