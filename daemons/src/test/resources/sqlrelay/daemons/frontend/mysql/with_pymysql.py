import datetime
import decimal
import sys

import pymysql

port, user, password, database = sys.argv[1:]
awkward = "it's \\ \"é€\" ? \\"
connection = pymysql.connect(host="127.0.0.1", port=int(port), user=user, password=password, database=database)
cursor = connection.cursor()

cursor.execute("insert into items values (%s, %s)", (1, awkward))
connection.commit()
cursor.execute("delete from items")
connection.rollback()
cursor.execute("select id, label from items")
assert cursor.fetchall() == ((1, awkward),)

values = (decimal.Decimal("1.125"), 0.5, datetime.date(2024, 3, 9), datetime.datetime(2024, 3, 9, 8, 5))
cursor.execute("insert into typed (n, f, d, ts) values (%s, %s, %s, %s)", values)
cursor.execute("select n, f, d, ts from typed")
assert cursor.fetchall() == (values,)

try:
    cursor.execute("insert into items (id) values (1)")
    raise AssertionError("a duplicate was stored")
except pymysql.IntegrityError:
    connection.rollback()
connection.ping(reconnect=False)
connection.close()
print("ok")
