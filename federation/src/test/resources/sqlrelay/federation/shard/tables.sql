create table kinds (id serial primary key, label text unique, made timestamptz default now())
create table accounts (id int primary key, kind int references kinds, name text collate "en-x-icu", balance numeric(12,2), extra jsonb)
create table orders (account bigint references accounts on delete cascade, no int, amount int check (amount > 0), primary key (account, no))
create table notes (id int, account int, body text)
create table plain (id int primary key, account int)
insert into kinds (label) values ('gold'), ('silver'), ('tin')
insert into accounts select n, nullif(n % 4, 0), (array['anna', 'Bert', 'Émile', null, 'zoe'])[n % 5 + 1], n * 10.25, jsonb_build_object('n', n % 3)
  from generate_series(1, 30) n
insert into orders select a, n, a * n from generate_series(1, 20) a, generate_series(1, 3) n where (a + n) % 4 > 0
insert into notes values (1, 5, 'five'), (2, 6, 'six'), (3, 6, null), (null, 7, 'no key'), (4, 99, 'it''s \ odd')
insert into plain values (1, 3), (2, 4), (3, 28)
