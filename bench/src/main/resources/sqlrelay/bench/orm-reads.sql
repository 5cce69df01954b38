\set customer random(1, 50000)
\set order random(1, 200000)
SELECT "shop_customer"."id", "shop_customer"."email", "shop_customer"."name", "shop_customer"."is_active", "shop_customer"."joined" FROM "shop_customer" WHERE "shop_customer"."id" = :customer LIMIT 21;
/* load Order */ select o1_0.id,o1_0.customer_id,c1_0.name,o1_0.total,o1_0.status from shop_order o1_0 join shop_customer c1_0 on c1_0.id=o1_0.customer_id where o1_0.id=:order;
SELECT 1 AS one FROM "shop_order" WHERE "shop_order"."id" = :order LIMIT 1;
SELECT "shop_order"."id", "shop_order"."total", "shop_order"."status" FROM "shop_order" WHERE "shop_order"."customer_id" = :customer ORDER BY "shop_order"."placed" DESC LIMIT 10;
SELECT 1;
