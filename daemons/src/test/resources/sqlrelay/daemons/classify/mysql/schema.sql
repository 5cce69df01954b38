create table plain (id int auto_increment primary key, n int, s varchar(20))
insert into plain values (1, 1, 'a')
create table history (id int auto_increment primary key, n int)
create table audited (id int primary key, n int)
create trigger audit_it before update on audited for each row begin declare old_n int default old.n; if new.n > 5 then set new.n = 5, old_n = 0; end if; insert into history (n) values (old_n); end
insert into audited values (1, 1)
create table marked (id int primary key)
create trigger mark_it after insert on marked for each row set @marked = new.id
create table 2024_01 (id int)
create trigger mark_month after insert on 2024_01 for each row set @month = 1
create table deleting (id int primary key)
create trigger pass_on after delete on deleting for each row insert ignore into marked values (old.id)
insert into deleting values (7)
create view of_marked as select id from marked
create function twice(x int) returns int deterministic begin declare y int; select 2 * x into y; set y = y + 0; return y; end
create function locker() returns int return get_lock('classified', 0)
create view locking as select locker() as held
create view doubled as select twice(n) as n, 'it\'s \\' as s from plain
create function counting() returns int begin insert into history (n) values (0); return 1; end
create procedure ordinary(in x int, out total int) body: begin declare done, i int default 0; declare c cursor for select n from plain; declare continue handler for not found, sqlstate '23000' set done = 1; open c; again: loop fetch c into i; if done then leave again; elseif case when i then 1 else 0 end then set total = i; else set x = 1; end if; end loop again; close c; update plain set n = n where id = x; set total = row_count(); repeat set i = 1; until i end repeat; while i < 2 do set i = i + 1; end while; case i when 1 then set i = 2; else set i = 3; end case; end
create procedure wordy() begin declare role, session, resource, statement int; set role = 1, session := 2, resource = 3; set statement = locker(); end
create view quick as select held from locking
create procedure stager() begin create temporary table if not exists stage (n int); insert into stage values (1); end
create procedure zoner() begin if case when 1 then 1 end then set time_zone = '+03:00'; end if; end
create procedure handled() begin declare exit handler for sqlexception set @failed = 1; signal sqlstate '45000'; end
create procedure nested(n int) begin if n > 0 then call nested(n - 1); else call zoner(); end if; end
create procedure slashed() begin select 'a\\'; set @after = 'it\'s'; end
create procedure dynamic_sql(t text) begin prepare s from t; execute s; end
create procedure previous_count() select row_count()
create sequence numbers
create table numbered (id int default next value for numbers)
create function is_uuid(t text) returns int return @checked := t
set sql_mode = 'ORACLE'
create package bundle as procedure run; end
