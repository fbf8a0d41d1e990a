from django.apps import AppConfig
from django.db.models.signals import post_migrate


class CovensConfig(AppConfig):
    name = "aicoven.covens"

    def ready(self) -> None:
        from aicoven.covens.cascades import cascade_in_database

        post_migrate.connect(cascade_in_database, sender=self)
