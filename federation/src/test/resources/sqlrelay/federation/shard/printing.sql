create table notes (id int, f float8, at timestamptz, day date, span interval, data bytea, cost money, words text[])
create table tickets (id serial, made timestamptz default now(), seen timestamptz)
create table tags (id int primary key, f float8)
insert into notes select n, n / 7.0::float8, '2024-02-03 04:05Z', '2024-02-03', '-1 day +2 hours', '\x005c41ff', 1.25, array['a', null] from generate_series(1, 9) n
set extra_float_digits = 0
refused extra_float_digits: insert into notes (id, f) select id + 10, f from notes
refused extra_float_digits: insert into notes (id, f) values (11, (select f from notes where id = 1))
refused extra_float_digits: update notes set id = id + 10
refused extra_float_digits: update notes set f = (select min(f) from notes)
refused extra_float_digits: insert into tags values (1, 1 / 3.0::float8)
insert into notes (id, at) select id + 10, at from notes
select count(*) from notes where f * 7 = id and id in (select id from notes order by id limit 9)
select f from notes where id < 10 order by id
reset extra_float_digits
set timezone = 'Asia/Kolkata'
set datestyle = 'SQL, DMY'
refused DateStyle: insert into notes (id, at) select id + 20, at from notes
refused DateStyle: update notes set id = id + 100
insert into notes (id, day) select id + 20, day from notes where id < 10
select at, day from notes order by id
insert into tickets (seen) values (now()), (now()), (now()), (now())
update tickets set seen = now()
select count(*) from tickets where made between now() - interval '9 min' and now() and seen between made and now()
set datestyle = 'German, MDY'
refused DateStyle: insert into notes (id, day) select id + 30, day from notes
set datestyle = 'ISO, MDY'
set array_nulls = off
refused array_nulls: insert into notes (id, words) select id + 30, words from notes
reset array_nulls
set intervalstyle = sql_standard
set bytea_output = escape
insert into notes select id + 30, f, at, day, span, data, cost, words from notes where id < 10
update notes set id = id + 100
select id, data from notes order by id
select id, span from notes order by id
select decode('5c00', 'hex') from tickets order by id
insert into notes (id, data) values (201, '\x5c00'), (202, 'a'), (203, 'b') returning data
select data, row(id) from notes order by id
refused bytea_output: insert into notes (id, data) values (204, 'a'), (205, 'b'), (206, 'c') returning data, row(id)
reset intervalstyle
reset bytea_output
select decode('5c00', 'hex'), row(id) from tickets order by id
select * from notes order by id
