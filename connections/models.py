import uuid

from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone

from aicoven.covens.models import Coven, Membership


class Vendor(models.TextChoices):
    FIGMA = "figma", "Figma"
    ZEPLIN = "zeplin", "Zeplin"


class CredentialKind(models.TextChoices):
    TOKEN = "token", "Personal access token"
    SIGN_IN = "sign_in", "Sign-in"
    VARIABLE = "variable", "Declared by the operator"


class ChoiceKind(models.TextChoices):
    FILE = "file", "File"
    PROJECT = "project", "Project"


class Credential(models.Model):
    """Sealed and opened only in `credentials.py`."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    kind = models.CharField(max_length=10, choices=CredentialKind)
    sealed_token = models.TextField(blank=True)
    sealed_refresh_token = models.TextField(blank=True)
    expires_at = models.DateTimeField(null=True, blank=True)
    # Figma keeps one live token per app and user, so everyone signed in with one Figma login shares a row.
    grant = models.CharField(max_length=255, null=True, blank=True, unique=True)  # CLIENT_ID:FIGMA_USER_ID
    secret_name = models.CharField(max_length=100, blank=True)  # as declared, with the variable that it names
    variable = models.CharField(max_length=200, blank=True)
    refusal = models.TextField(blank=True)  # why the vendor refuses it, while it does
    missing_scopes = models.JSONField(default=list)
    created_at = models.DateTimeField(default=timezone.now)


class Account(models.Model):
    """A user's account at a vendor."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    user = models.ForeignKey(User, models.CASCADE, related_name="accounts")
    vendor = models.CharField(max_length=10, choices=Vendor)
    credential = models.ForeignKey(Credential, models.PROTECT, related_name="accounts")
    vendor_user_id = models.CharField(max_length=100, blank=True)  # blank on a declared source
    handle = models.CharField(max_length=200)  # a declared source's display name
    email = models.CharField(max_length=254, blank=True)
    source_name = models.CharField(max_length=100, null=True, blank=True, unique=True)  # set on a declared source
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["user", "vendor", "vendor_user_id"],
                condition=models.Q(source_name=None),
                name="one_account_per_login",
            )
        ]

    @property
    def label(self) -> str:
        """What events call this source."""
        return self.source_name or f"{self.vendor}:{self.handle}"[:200]

    @property
    def reaches_projects(self) -> bool:
        return self.credential.kind != CredentialKind.SIGN_IN


class Connection(models.Model):
    """One of a member's own accounts, serving in that member's coven. They are tried oldest first."""

    member = models.ForeignKey(Membership, models.CASCADE, related_name="connections")
    account = models.ForeignKey(Account, models.CASCADE, related_name="connections")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["member", "account"], name="one_connection_per_account")]


class Choice(models.Model):
    """A file, branch or project that a coven's agents may reach."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    coven = models.ForeignKey(Coven, models.CASCADE, related_name="choices")
    vendor = models.CharField(max_length=10, choices=Vendor)
    kind = models.CharField(max_length=10, choices=ChoiceKind)
    key = models.CharField(max_length=128)
    name = models.TextField()
    chosen_with = models.ForeignKey(Account, models.SET_NULL, null=True, related_name="choices")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["coven", "key", "vendor", "kind"], name="chosen_once")]


class Cooldown(models.Model):
    """A wait that a vendor imposed. The plan is that of the file, so one limited file doesn't block the others."""

    budget = models.CharField(max_length=255)  # whose quota: see `calls.budget_of`
    tier = models.PositiveSmallIntegerField()
    subject = models.CharField(max_length=128)  # a file's key or a project's id
    until = models.DateTimeField()
    cause = models.TextField()
    plan = models.CharField(max_length=32, blank=True)
    limit_type = models.CharField(max_length=32, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["subject", "budget", "tier"], name="one_cooldown")]
