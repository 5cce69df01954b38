import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import django
from django.conf import settings
from django.core.management import call_command
from django.db import IntegrityError, connection, transaction
from django.db.models import F, Sum

settings.configure(
    DATABASES={"default": {"ENGINE": "django.db.backends.postgresql", "NAME": os.environ["PGDATABASE"]}},
    INSTALLED_APPS=["django.contrib.contenttypes", "django.contrib.auth", "django.contrib.sessions", "bank"],
    DEFAULT_AUTO_FIELD="django.db.models.BigAutoField",
    SECRET_KEY="for this test only",
    TIME_ZONE="Asia/Tokyo",
)
django.setup()
from bank.models import Account, Entry  # Models can't be loaded before the setup.

CLIENTS = 50
all_connected = threading.Barrier(CLIENTS, timeout=60)


def client(number):
    account, _ = Account.objects.get_or_create(owner=f"client {number}")
    all_connected.wait()
    for amount in range(1, 21):
        with transaction.atomic():
            Entry.objects.create(account=account, amount=amount, note=account.owner)
            try:
                with transaction.atomic():
                    Entry.objects.create(account=account, amount=-1)
                    Account.objects.create(owner="bank")
            except IntegrityError:
                pass
            Account.objects.filter(pk=account.pk).update(balance=F("balance") + amount)
            bank = Account.objects.select_for_update().get(pk=1)
            bank.balance += amount
            bank.save()
        account.refresh_from_db()
        assert account.entry_set.aggregate(sum=Sum("amount"))["sum"] == account.balance
    # Outside a transaction, iterator() declares a cursor WITH HOLD.
    assert sum(entry.amount for entry in account.entry_set.iterator(chunk_size=7)) == account.balance
    with connection.cursor() as cursor:
        cursor.execute("show timezone")
        assert cursor.fetchone() == ("Asia/Tokyo",)


if sys.argv[1] == "migrate":
    call_command("makemigrations", "bank")
    call_command("migrate")
    Account.objects.create(owner="bank")
else:
    list(ThreadPoolExecutor(CLIENTS).map(client, range(CLIENTS)))
