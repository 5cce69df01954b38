create sequence tickets start with 100 increment by 5 nocache;
do nextval(tickets);
create table kinds (id int primary key, t text, b blob, n decimal(40,20), d double, f float, instant timestamp(6) null,
  stamp datetime(6), day date, clock time(3), y year, big bigint unsigned, bits bit(9), flag bit(1), e enum('a', 'b'), s set('x', 'y'), j json,
  old varchar(9) charset latin1, place point, tiny boolean, ticket int default nextval(tickets), twice int as (id * 2) stored) charset utf8mb4;
insert into kinds values (1, 'a,"b"\r\n😀\\\0', x'00ff0a22', 12345678901234567890.12345678901234567890, 0.1e0 + 0.2e0, 1.2345678,
  '2024-03-31 02:30:00.123456', '2024-03-31 02:30:00.5', '1500-02-28', '-100:00:00.5', 2024, 18446744073709551615, b'100000001', 1, 'b', 'x,y',
  '{"a": 1}', 'é', point(1, 2), 7, default, default),
  (2, '', '', 0, 0, 0, null, '0000-00-00', '2020-00-00', '00:00', 0, 0, 0, 0, 'a', '', 'null', '', null, 0, 1, default);
insert into kinds (id) values (3);
create table hen (id int auto_increment primary key, egg int, name varchar(20) unique check (name <> ''), colour varchar(9) default 'red');
create table egg (id int primary key, hen int not null, foreign key (hen) references hen (id));
alter table hen add foreign key (egg) references egg (id);
insert into hen (name) values ('Henny'), ('gone'), ('zero');
delete from hen where name = 'gone';
update hen set id = 0 where name = 'zero';
insert into egg values (1, 1);
update hen set egg = 1;
create table `../o'd d,x?` (`a``b` int);
insert into `../o'd d,x?` values (null);
create function twice(n int) returns int deterministic begin declare m int default n; return m * 2; end;
create view z_base as select id, name, twice(id) as a_view from hen;
create view a_view as select * from z_base;
create trigger stamped before insert on hen for each row begin set new.colour = concat(new.colour, '!'); set new.egg = 1; end;
create table odd (n int, face varchar(9) not null default '😀', raw varbinary(4) default x'00ff27c3', mood enum('?', 'it''s 😀', '😁') default '😁',
  moods set('a', '😀', '😁') collate utf8mb4_bin, body text default '😀?', asked varchar(9) default 'why?' invisible, old varchar(9) charset cp1250, note varchar(40)) charset utf8mb4;
create trigger quoting before insert on odd for each row set new.note = 'it''s \\ \n 😀';
insert into odd (n, mood, moods, old) values (1, 2, 6, 'ž?');
