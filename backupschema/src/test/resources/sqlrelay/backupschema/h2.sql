create sequence tickets start with 100 increment by 5;
select next value for tickets;
create table kinds (id int primary key, t varchar(20), b varbinary, n numeric(40,20), d double, z timestamp(9) with time zone, ok boolean,
  e enum('a', 'b'), j json, u uuid, i interval day to second, twice int generated always as (id * 2));
insert into kinds (id, t, b, n, d, z, ok, e, j, u, i) values (1, 'a,"b"' || char(13) || char(10) || '😀\', x'00ff0a22',
  12345678901234567890.12345678901234567890, 0.1e0, '2024-03-31 02:30:00.123456789+05:45', true, 'b', json '{"a":1}', random_uuid(),
  interval '1 02:03:04' day to second);
insert into kinds (id, t, b) values (2, '', x''), (3, null, null);
create table hen (id int generated always as identity primary key, egg int, name varchar(20) unique check (name <> ''), colour varchar(9) default 'red');
create table egg (id int primary key, hen int not null references hen on delete cascade);
alter table hen add foreign key (egg) references egg;
insert into hen (name) values ('Henny'), ('gone');
delete from hen where name = 'gone';
insert into egg values (1, 1);
update hen set egg = 1;
create index by_colour on hen (colour desc, id);
create table "../o'd d,x?" ("a""b" int);
insert into "../o'd d,x?" values (null);
create view z_base as select id, name from hen;
create view a_view as select * from z_base;
create table pairs (x int, y int, unique (x, y));
insert into pairs values (1, 2);
create table odd (n int, a int default 2, b int default 1, foreign key (a, b) references pairs (y, x));
create index blanks_first on odd (a desc nulls first);
create sequence spent maxvalue 2;
select next value for spent from system_range(1, 2);
