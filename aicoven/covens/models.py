import uuid

from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone


class Level(models.TextChoices):
    READ = "read", "Read"
    COMMENT = "comment", "Read and make changes"


class Role(models.TextChoices):
    OWNER = "owner", "Owner"
    MEMBER = "member", "Member"


class KeyKind(models.TextChoices):
    MEMBER = "member", "Member key"
    LOOP = "loop", "Loop key"
    GRANT = "grant", "Connected client"  # stands behind an OAuth client's tokens, and acts as a member key


class Coven(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    slug = models.SlugField(max_length=64, unique=True)
    name = models.CharField(max_length=100)
    level = models.CharField(max_length=10, choices=Level, default=Level.READ)
    signs_comments = models.BooleanField(default=True)
    declared = models.BooleanField(default=False)  # made by `aicoven apply`, and so read-only in the browser
    created_at = models.DateTimeField(default=timezone.now)


class Membership(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    coven = models.ForeignKey(Coven, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=10, choices=Role, default=Role.MEMBER)
    # Holds for owners too: the one who raises the level agrees by doing so, for their own accounts only.
    allows_comments = models.BooleanField(default=False)
    allows_loops = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["coven", "user"], name="one_membership_per_coven")]

    @property
    def is_owner(self) -> bool:
        return self.role == Role.OWNER


class Invitation(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    coven = models.ForeignKey(Coven, models.CASCADE, related_name="invitations")
    invited_by = models.ForeignKey(Membership, models.CASCADE, related_name="invitations")
    role = models.CharField(max_length=10, choices=Role, default=Role.MEMBER)
    email = models.EmailField(blank=True)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField()


class ApiKey(models.Model):
    """Belongs to the coven of the member who made it, and ends with that membership."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    member = models.ForeignKey(Membership, models.CASCADE, related_name="keys")
    kind = models.CharField(max_length=10, choices=KeyKind, default=KeyKind.MEMBER)
    name = models.CharField(max_length=100)
    prefix = models.CharField(max_length=16)
    digest = models.CharField(max_length=64, unique=True)
    calls_per_minute = models.PositiveIntegerField(null=True, blank=True)
    page_chars = models.PositiveIntegerField(null=True, blank=True)
    tools = models.JSONField(null=True, blank=True)  # a list of names, or null for all
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField(null=True, blank=True)
    revoked_at = models.DateTimeField(null=True, blank=True)
    last_used_at = models.DateTimeField(null=True, blank=True)  # to the minute

    @property
    def is_expired(self) -> bool:
        return self.expires_at is not None and self.expires_at <= timezone.now()


class AuditEntry(models.Model):
    """An agent's call or a change of settings. Names are copied in, so an entry outlives what it speaks of."""

    CALL = "tool.called"
    OK = "ok"

    # Without constraints, so that deleting a coven or user needn't wait for a million rows: see `forget_the_deleted`.
    coven = models.ForeignKey(Coven, models.DO_NOTHING, "entries", null=True, db_index=False, db_constraint=False)
    user = models.ForeignKey(User, models.DO_NOTHING, "+", null=True, db_index=False, db_constraint=False)
    at = models.DateTimeField(default=timezone.now)
    action = models.CharField(max_length=40)
    actor = models.CharField(max_length=150, blank=True)  # a username; blank for the operator
    detail = models.JSONField(default=dict)

    key_id = models.UUIDField(null=True)
    key_name = models.CharField(max_length=100, blank=True)
    run_id = models.UUIDField(null=True)
    tool = models.CharField(max_length=64, blank=True)
    vendor = models.CharField(max_length=10, blank=True)
    source = models.CharField(max_length=200, blank=True)
    file_key = models.CharField(max_length=128, blank=True)
    node_id = models.TextField(blank=True)
    version = models.CharField(max_length=64, blank=True)
    outcome = models.CharField(max_length=32, default=OK)  # or the error's kind
    milliseconds = models.PositiveIntegerField(default=0)
    tier1_requests = models.PositiveIntegerField(default=0)
    tier2_requests = models.PositiveIntegerField(default=0)
    tier3_requests = models.PositiveIntegerField(default=0)
    saved_requests = models.PositiveIntegerField(default=0)  # Tier 1 requests that the store made needless

    class Meta:
        indexes = [
            # One for each filter of the Activity page, in the order that the page lists.
            models.Index(fields=["coven", "at"], name="entries_of_coven"),
            models.Index(fields=["user", "coven", "at"], name="entries_of_member"),
            models.Index(fields=["run_id", "coven", "at"], name="entries_of_run"),
            models.Index(fields=["coven", "key_id", "at"], name="entries_of_key"),
            models.Index(fields=["coven", "tool", "at"], name="entries_of_tool"),
            models.Index(fields=["coven", "file_key", "at"], name="entries_of_file"),
            models.Index(fields=["coven", "at"], condition=~models.Q(outcome="ok"), name="entries_not_ok"),
            models.Index(fields=["coven", "outcome", "at"], condition=~models.Q(outcome="ok"), name="entries_of_kind"),
        ]


class DailyUsage(models.Model):
    """One UTC day of a coven's calls, added up so that the chart needn't read every entry."""

    coven = models.ForeignKey(Coven, models.CASCADE, related_name="usage", db_index=False)
    day = models.DateField()
    counted_until = models.DateTimeField()  # the coven's latest one says where counting goes on
    calls = models.PositiveBigIntegerField(default=0)
    refusals = models.PositiveBigIntegerField(default=0)
    tier1 = models.PositiveBigIntegerField(default=0)
    tier2 = models.PositiveBigIntegerField(default=0)
    tier3 = models.PositiveBigIntegerField(default=0)
    saved = models.PositiveBigIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["coven", "day"], name="one_usage_per_day")]


class Lease(models.Model):
    """A lock that holds across processes and hosts, and lapses if its holder dies."""

    name = models.CharField(primary_key=True, max_length=255)
    holder = models.UUIDField()
    expires_at = models.DateTimeField()


class Counter(models.Model):
    """How much of an allowance is used in its current window."""

    name = models.CharField(primary_key=True, max_length=255)
    used = models.IntegerField()
    resets_at = models.FloatField()  # Unix time
