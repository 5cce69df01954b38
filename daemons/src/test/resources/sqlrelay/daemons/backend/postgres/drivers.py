"""Uses psycopg and asyncpg as applications do, and prints what they saw."""
import asyncio
import os

import asyncpg
import psycopg

with psycopg.connect() as connection:
    connection.execute("create table notes (id serial primary key, body text, data bytea)")
    cursor = connection.cursor()
    cursor.executemany("insert into notes (body, data) values (%s, %s)", [(f"n{n}é", bytes([n])) for n in range(20)])
    connection.commit()
    with cursor.copy("copy notes (body) from stdin") as copy:
        copy.write_row(["copied"])
    connection.commit()
    for round in range(12):
        print(connection.execute("select body, data from notes where id = %s", [round + 1], binary=round % 2 == 0).fetchone())
        connection.rollback()
    with connection.cursor("named") as named:
        named.execute("select id from notes order by id")
        print(named.fetchmany(3))
    with connection.pipeline():
        connection.execute("update notes set body = upper(body) where id < %s", [3])
        print(connection.execute("select count(*), lastval() from notes").fetchone())


async def main():
    async with asyncpg.create_pool(min_size=6, max_size=6, server_settings={"lock_timeout": "7s"}, host=os.environ["PGHOST"]) as pool:
        print(await asyncio.gather(*(pool.fetchval("select body from notes where id = $1", n) for n in range(1, 19))))
        async with pool.acquire() as connection:
            print(await connection.fetchval("show lock_timeout"))
            heard = asyncio.get_running_loop().create_future()
            def listener(*arguments):
                heard.set_result(arguments[3])
            await connection.add_listener("news", listener)
            await pool.execute("notify news, 'hello'")
            print(await heard)
            await connection.remove_listener("news", listener)
            async with connection.transaction():
                print([row["id"] async for row in connection.cursor("select id from notes order by id", prefetch=4)])
            statement = "select * from notes where id = 1"
            await connection.fetch(statement)
            await pool.execute("alter table notes add column extra int default 5")
            print(await connection.fetch(statement))


asyncio.run(main())
