import uuid

from django.db import models
from django.utils import timezone

from aicoven.crypto import digest
from connections.models import Account


class KnownFile(models.Model):
    """What one account last learned about one file. Every copy hangs from one, and goes with it."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    account = models.ForeignKey(Account, models.CASCADE, related_name="known_files", db_index=False)
    key = models.CharField(max_length=128)
    token_mark = models.CharField(max_length=16, blank=True)  # of a declared source's token
    project_key = models.CharField(max_length=128, blank=True)  # the chosen project that last held it
    name = models.TextField(blank=True)
    editor_type = models.CharField(max_length=32, blank=True)
    version = models.CharField(max_length=64, blank=True)
    touched_at = models.CharField(max_length=64, blank=True)  # as the vendor wrote it
    changed_at = models.DateTimeField(default=timezone.now)  # when we first saw this version and time
    checked_at = models.DateTimeField(null=True)  # when we last did, to the minute
    edited_at = models.DateTimeField(default=timezone.now)  # the latest at which that edit can have been made
    too_large = models.BooleanField(default=False)  # the vendor refuses to send it whole
    no_variables = models.TextField(blank=True)  # why variables were refused
    no_variables_until = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["account", "key"], name="known_once")]

    @property
    def stamp(self) -> str:
        return stamp_of(self.version, self.touched_at)

    @property
    def is_stamped(self) -> bool:
        """Whether the vendor has said anything by which a change would show."""
        return bool(self.version or self.touched_at)


class Copy(models.Model):
    """Something read from a file at one moment. Its bytes are in Django's storage."""

    LAYERS = "layers"
    PARCEL = "parcel"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    file = models.ForeignKey(KnownFile, models.CASCADE, related_name="copies", db_index=False)
    kind = models.CharField(max_length=40)  # layers, variables, or a kind of picture
    subject = models.TextField(blank=True)  # a node's id; blank for the whole file
    stamp = models.CharField(max_length=140)
    version = models.CharField(max_length=64)
    name = models.TextField(blank=True)
    modified_at = models.CharField(max_length=64, blank=True)
    size = models.PositiveBigIntegerField()
    created_at = models.DateTimeField(default=timezone.now)
    used_at = models.DateTimeField(default=timezone.now, db_index=True)  # to the minute

    class Meta:
        indexes = [models.Index(fields=["file", "kind"], name="copies_of_file")]

    @property
    def path(self) -> str:
        return f"copies/{self.id.hex}"

    @property
    def mark(self) -> str:
        """The stamp, short enough for a cursor."""
        return digest(self.stamp)[:6]

    @property
    def is_of_past_version(self) -> bool:
        return self.stamp == stamp_of(self.version, "")


def stamp_of(version: str, touched_at: str) -> str:
    """Both are needed: an edit may move only the time."""
    return f"{version}@{touched_at}"
