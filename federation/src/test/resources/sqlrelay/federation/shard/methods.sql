create table events (day date, what text)
insert into events values ('2023-12-31', 'a'), ('2024-01-01', 'b'), (date '2024-12-31', 'c'), ('Jan 1, 2025', 'd'), ('infinity', 'e'), (null, 'f')
spread events: 2, 2, 2
select what from events where day = '2025-01-01'
select what from events where day = 'December 31, 2024'
select what from events where day = timestamp '2024-01-01 00:00'
update events set day = day + 1 where what < 'd'
spread events: 1, 2, 3
create table towns (country char(3), name text)
insert into towns values ('de', 'Bonn'), ('fr ', 'Nice'), ('at', 'Graz')
spread towns: 0, 2, 1
select name from towns where country = 'fr'
select name from towns where country = 'de   '
select count(*) from towns where country = 'it'
create table branches (bid int primary key, name text)
insert into branches values (5, 'a'), (105, 'b'), (150, 'c'), (299, 'd')
insert into branches values (201, 'e')
spread branches: 1, 2, 2
select name from branches where bid = 150
select name from branches where bid = 150
select name from branches where bid = 900
select name from branches where bid = 90000000000
update branches set bid = bid - 100 where bid > 200
spread branches: 1, 4, 0
select * from branches
create table people (name varchar(5) primary key)
insert into people values ('Zoë'), ('anna'), (E'a\\b'), ('carl      '), ($$o'k$$), (12)
select * from people where name = U&'Zo\00EB'
select * from people where name = 'Zoë'
select * from people where name = 'carl '
select * from people where name = 'carl'::char(5)
select * from people where name = 'a\b'
select * from people where name = '12'
select * from people where name = 'o''k'
