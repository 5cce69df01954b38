from django.db import models


class Account(models.Model):
    owner = models.CharField(max_length=40, unique=True)
    balance = models.IntegerField(default=0)

    class Meta:
        db_table = "account"


class Entry(models.Model):
    account = models.ForeignKey(Account, models.CASCADE)
    amount = models.IntegerField()
    note = models.TextField()

    class Meta:
        db_table = "entry"
