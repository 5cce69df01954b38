"""psycopg on SQLite. The PG* variables say where the relay is."""
from datetime import date, datetime
from decimal import Decimal

import psycopg

ROW = (1, "it's é", 0.5, b"\x00\xff", True, Decimal("12.5"), date(2024, 2, 29), datetime(2024, 2, 29, 1, 2, 3, 400), None)

with psycopg.connect() as db:
    db.execute("create table by_psycopg (i integer primary key, t text, r real, x blob, b boolean, n decimal(5,1), d date, ts timestamp, z text)")
    db.execute("insert into by_psycopg values (%s, %s, %s, %s, %s, %s, %s, %s, %s)", ROW)
    db.commit()

    # Often enough for the driver to prepare the statement.
    for binary in [False, True] * 6:
        found = db.execute("select * from by_psycopg where i = %s", [1], binary=binary).fetchall()
        assert found == [ROW], found
    assert db.execute("select count(*), 1.5, 'a' from by_psycopg").fetchone() == (1, 1.5, "a")

    try:
        with db.transaction():
            db.execute("insert into by_psycopg (i) values (1)")
        raise AssertionError("the duplicate was accepted")
    except psycopg.errors.UniqueViolation:
        pass
    db.cursor().executemany("insert into by_psycopg (i) values (%s)", [[n] for n in range(2, 50)])
    assert db.execute("select count(*) from by_psycopg").fetchone() == (49,)
    db.rollback()
    assert db.execute("select count(*) from by_psycopg").fetchone() == (1,)

print("passed")
