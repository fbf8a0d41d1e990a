"""However an account or a user goes, nothing of theirs is left behind."""

from django.contrib.auth.models import User
from django.db.models.signals import post_delete, pre_delete
from django.dispatch import receiver

from connections import actions, credentials
from connections.models import Account


@receiver(post_delete, sender=Account)
def delete_credential(instance: Account, **_: object) -> None:
    credentials.delete_if_unused(instance.credential_id)


@receiver(pre_delete, sender=User)
def disconnect_accounts(instance: User, **_: object) -> None:
    for account in instance.accounts.all():
        actions.disconnect_account(account)
