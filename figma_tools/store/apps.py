from django.apps import AppConfig


class StoreConfig(AppConfig):
    name = "figma_tools.store"

    def ready(self) -> None:
        from figma_tools.store import upkeep  # noqa: F401  (connects its signal receivers)
