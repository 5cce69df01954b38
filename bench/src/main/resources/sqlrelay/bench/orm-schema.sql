create table "shop_customer" ("id" bigserial primary key, "email" varchar(100) not null unique, "name" text not null,
  "is_active" boolean not null, "joined" timestamptz not null);
create table "shop_order" ("id" bigserial primary key, "customer_id" bigint not null references "shop_customer",
  "total" numeric(10, 2) not null, "status" varchar(10) not null, "placed" timestamptz not null);
insert into "shop_customer" ("email", "name", "is_active", "joined")
  select 'user' || n || '@example.com', 'Customer ' || n, n % 7 > 0, now() - n * interval '1 min' from generate_series(1, 50000) n;
insert into "shop_order" ("customer_id", "total", "status", "placed")
  select 1 + n % 50000, n % 9000 / 10.0, (array['new', 'paid', 'sent'])[1 + n % 3], now() - n * interval '1 s'
  from generate_series(1, 200000) n;
create index on "shop_order" ("customer_id");
analyze;
