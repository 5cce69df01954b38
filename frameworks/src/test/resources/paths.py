import asyncio

import asyncpg
import psycopg
import psycopg2

SQL = "select path() from t where id = %s"


def report(way, paths):
    print(f"{way}: {' '.join(set(paths[-3:]))}")


with psycopg.connect(autocommit=True) as connection:
    for way, options in {"unnamed": {"prepare": False}, "named": {"prepare": True}, "binary": {"binary": True}}.items():
        report("psycopg " + way, [connection.execute(SQL, [1], **options).fetchone()[0] for _ in range(10)])

connection = psycopg2.connect("")
connection.autocommit = True
cursor = connection.cursor()
report("psycopg2", [cursor.execute(SQL, [1]) or cursor.fetchone()[0] for _ in range(10)])


async def with_asyncpg():
    connection = await asyncpg.connect()
    report("asyncpg fetch", [(await connection.fetch(SQL % "$1", 1))[0][0] for _ in range(10)])
    report("asyncpg fetchval", [await connection.fetchval(SQL % "$1", 1) for _ in range(10)])


asyncio.run(with_asyncpg())
