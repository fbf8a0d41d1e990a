import uuid

from django.db import models
from django.utils import timezone

from aicoven.covens.models import Coven, Membership
from connections.links import FileLink
from connections.models import Vendor

MAX_TASK_CHARS = 200


class Kind(models.TextChoices):
    LINKED = "linked", "Linked design"
    UPLOADED = "uploaded", "Uploaded document"
    SAVED = "saved", "Saved frame"  # for people: agents aren't shown it


class Status(models.TextChoices):
    IMPORTING = "importing", "Importing"
    READY = "ready", "Ready"
    FAILED = "failed", "Failed"


class Step(models.TextChoices):
    QUEUED = "queued", "Waiting to start"
    LAYERS = "layers", "Reading the layers"
    PICTURES = "pictures", "Drawing the pictures"
    RETRY = "retry", "Waiting to try again"


class Design(models.Model):
    """An entry in a coven's Library. A link's row holds its address and nothing of its content."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    coven = models.ForeignKey(Coven, models.CASCADE, related_name="designs", db_index=False)
    kind = models.CharField(max_length=10, choices=Kind)
    task = models.CharField(max_length=MAX_TASK_CHARS, blank=True)
    added_by = models.ForeignKey(Membership, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    vendor = models.CharField(max_length=10, choices=Vendor, blank=True)
    key = models.CharField(max_length=128)  # the file's, or the digest of an upload
    node_id = models.TextField(blank=True)
    project_key = models.CharField(max_length=128, blank=True)  # the chosen project by which it was reached
    version = models.CharField(max_length=64, blank=True)  # the one cited, or else the current one when it was added
    touched_at = models.CharField(max_length=64, blank=True)  # blank beside a cited version
    is_cited = models.BooleanField(default=False)

    filename = models.CharField(max_length=255, blank=True)
    markdown = models.TextField(blank=True)

    status = models.CharField(max_length=10, choices=Status, default=Status.READY, db_index=True)
    step = models.CharField(max_length=10, choices=Step, default=Step.QUEUED)
    importer = models.JSONField(default=list)  # the ids of the member, key and run that the import acts as
    attempts = models.PositiveSmallIntegerField(default=0)
    due_at = models.DateTimeField(default=timezone.now)
    error = models.TextField(blank=True)  # as that member's account met it, so only they are shown it

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["coven", "task", "kind", "key", "node_id"], name="one_design_per_task")
        ]

    @property
    def link(self) -> FileLink:
        return FileLink(self.key, self.node_id or None, vendor=self.vendor)

    @property
    def url(self) -> str | None:
        return None if self.kind == Kind.UPLOADED else self.link.url

    def has_moved(self, version: str, touched_at: str) -> bool:
        """Whether the file, as it is now, differs from what was cited or added."""
        pairs = ((self.version, version), (self.touched_at, touched_at))
        return any(then and now and then != now for then, now in pairs)


class FailedRender(models.Model):
    """Keeps a member's every read from spending quota on pictures that have just failed."""

    design = models.ForeignKey(Design, models.CASCADE, related_name="failed_renders", db_index=False)
    member = models.ForeignKey(Membership, models.CASCADE, related_name="+")
    mark = models.CharField(max_length=16)  # of the file's state; a change is worth another try
    reason = models.TextField()
    retry_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["design", "member"], name="one_failed_render")]
