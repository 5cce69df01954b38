import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.operations import Operations
from sqlalchemy import orm

CLIENTS = 50
all_connected = threading.Barrier(CLIENTS, timeout=60)
engine = sa.create_engine("postgresql+psycopg2://", pool_size=CLIENTS, pool_pre_ping=True, future=True)
Base = orm.declarative_base()


class Account(Base):
    __tablename__ = "account"
    id = sa.Column(sa.Integer, primary_key=True)
    owner = sa.Column(sa.Text, unique=True)
    balance = sa.Column(sa.Integer, default=0)


class Entry(Base):
    __tablename__ = "entry"
    id = sa.Column(sa.Integer, primary_key=True)
    account_id = sa.Column(sa.ForeignKey("account.id"), index=True)
    amount = sa.Column(sa.Integer)
    note = sa.Column(sa.Text)


def migrate():
    with engine.begin() as connection:
        op = Operations(MigrationContext.configure(connection))
        op.create_table(
            "account",
            sa.Column("id", sa.Integer, primary_key=True),
            sa.Column("owner", sa.Text, unique=True),
            sa.Column("balance", sa.Integer),
        )
        op.create_table(
            "entry",
            sa.Column("id", sa.Integer, primary_key=True),
            sa.Column("account_id", sa.Integer, sa.ForeignKey("account.id")),
            sa.Column("amount", sa.Integer),
        )
    with engine.begin() as connection:
        context = MigrationContext.configure(connection)
        op = Operations(context)
        op.add_column("entry", sa.Column("note", sa.Text))
        op.create_index("ix_entry_account_id", "entry", ["account_id"])
        op.bulk_insert(Account.__table__, [{"owner": "bank", "balance": 0}])
        assert compare_metadata(context, Base.metadata) == []


def client(number):
    with engine.connect():
        all_connected.wait()
    with orm.Session(engine) as session:
        account = Account(owner=f"client {number}")
        session.add(account)
        session.commit()
        for amount in range(1, 21):
            session.add(Entry(account_id=account.id, amount=amount, note=account.owner))
            try:
                with session.begin_nested():
                    session.add(Entry(account_id=account.id, amount=-1))
                    session.flush()
                    session.add(Account(owner="bank"))
            except sa.exc.IntegrityError:
                pass
            account.balance += amount
            session.get(Account, 1, with_for_update=True).balance += amount
            session.commit()
            assert session.scalar(sa.select(sa.func.sum(Entry.amount)).filter_by(account_id=account.id)) == account.balance
            session.commit()
        entries = session.scalars(sa.select(Entry).filter_by(account_id=account.id).execution_options(yield_per=7))
        assert sum(entry.amount for entry in entries) == account.balance


if sys.argv[1] == "migrate":
    migrate()
else:
    list(ThreadPoolExecutor(CLIENTS).map(client, range(CLIENTS)))
