"""asyncpg on SQLite. The PG* variables say where the relay is."""
import asyncio
from datetime import date, datetime

import asyncpg

ROW = (1, "it's é", 0.5, b"\x00\xff", True, date(2024, 2, 29), datetime(2024, 2, 29, 1, 2, 3, 400))


async def main():
    async with asyncpg.create_pool(min_size=1, max_size=1) as pool:
        await pool.execute("create table by_asyncpg (i integer primary key, t text, r real, x blob, b boolean, d date, ts timestamp)")
        await pool.execute("insert into by_asyncpg values ($1, $2, $3, $4, $5, $6, $7)", *ROW)
        found = tuple(await pool.fetchrow("select * from by_asyncpg where i = $1", 1))
        assert found == ROW, found

        try:
            await pool.executemany("insert into by_asyncpg (i) values ($1)", [[2], [1]])
            raise AssertionError("the duplicate was accepted")
        except asyncpg.UniqueViolationError:
            pass
        await pool.executemany("insert into by_asyncpg (i) values ($1)", [[n] for n in range(2, 200)])
        count = await pool.fetchval("select count(*) from by_asyncpg")
        assert count == 199, repr(count)

        async with pool.acquire() as db, db.transaction(isolation="serializable"):
            ids = [row["i"] async for row in db.cursor("select i from by_asyncpg order by i limit $1", 120)]
            assert ids == list(range(1, 121)), ids


asyncio.run(main())
print("passed")
