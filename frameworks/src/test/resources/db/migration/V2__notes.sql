alter table entry add column note varchar(255);
create index on entry (account_id);
insert into account (owner, balance) values ('bank', 0);
