import uuid

from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone

from aicoven.covens.models import ApiKey, Membership

MAX_PROVIDER_CHARS = 100
MAX_MODEL_CHARS = 200


class Run(models.Model):
    """A stretch of one agent's work. A call outside any run gets one that is never saved."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    key = models.ForeignKey(ApiKey, models.CASCADE, related_name="runs")
    member = models.ForeignKey(Membership, models.CASCADE, related_name="runs")
    provider = models.CharField(max_length=MAX_PROVIDER_CHARS, blank=True)
    model = models.CharField(max_length=MAX_MODEL_CHARS, blank=True)
    images = models.BooleanField(null=True)  # null when the run named neither `images` nor a model
    no_images_reason = models.TextField(blank=True)
    tools = models.JSONField(null=True, blank=True)  # a list of names, or null for all
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField()


class Declaration(models.Model):
    """A user's word on whether a model reads images."""

    user = models.ForeignKey(User, models.CASCADE, related_name="declarations", db_index=False)
    model = models.CharField(max_length=MAX_MODEL_CHARS)  # as they typed it
    plain_name = models.TextField()
    reads_images = models.BooleanField(null=True)  # null leaves it to the known families

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "plain_name"], name="one_declaration_per_model")]


class Posting(models.Model):
    """A comment that was sent lately, or is being sent. It is written first, so that no crash can double one."""

    member = models.ForeignKey(Membership, models.CASCADE, related_name="+")
    fingerprint = models.CharField(max_length=64, unique=True)  # of the member, the place and the text
    comment_id = models.CharField(max_length=64, blank=True)  # blank while it isn't known to have landed
    lookalikes = models.JSONField(default=list)  # ids of the equal comments that were there before
    sent_at = models.DateTimeField(default=timezone.now)
