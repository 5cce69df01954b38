create table kinds (id integer primary key, t text, b blob, n decimal(10,2), d double, z timestamptz, ok boolean, twice as (id * 2)) ;
insert into kinds values (1, 'a,"b"' || char(13, 10) || '😀\', x'00ff0a22', 19.99, 0.1 + 0.2, '2024-03-31T02:30:00+05:45', 1),
  (2, '', x'', 0, 1e308, 'soon', 0), (3, null, null, null, null, null, null);
create table loose (v, n, r real);
insert into loose values (1, 1, 0.1 + 0.2), ('1', 1.0, 9e999), (1.0, -9223372036854775808, 5e-324), (x'31', null, 2.0 / 3), ('', 0.1, 1),
  (x'', 2, 1), (null, 3, 1), ('a' || char(0) || 'b', 4, 1), ('t:', 5, 1);
create table hen (id integer primary key autoincrement, egg references egg, name text unique check (name <> ''), colour default 'red');
create table egg (id int primary key, hen int not null references hen) without rowid, strict;
insert into hen (name, egg) values ('Henny', 1), ('gone', 1);
delete from hen where name = 'gone';
insert into egg values (1, 1);
create index by_name on hen (lower(name)) where id > 0;
create table "../o'd d,x?" ("a""b" int);
insert into "../o'd d,x?" values (null);
create view a_view as select id, name from hen;
create trigger stamped after insert on HEN begin update hen set colour = colour || '!' where id = new.id; end;
pragma user_version = 7;
