import uuid

from django.db import models
from django.utils import timezone

from aicoven.covens.models import ApiKey, Membership


class Run(models.Model):
    """A stretch of one agent's work. A call outside any run gets one that is never saved."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    key = models.ForeignKey(ApiKey, models.CASCADE, related_name="runs")
    member = models.ForeignKey(Membership, models.CASCADE, related_name="runs")
    images = models.BooleanField(null=True)  # null when the run named neither `images` nor a model
    no_images_reason = models.TextField(blank=True)
    tools = models.JSONField(null=True, blank=True)  # a list of names, or null for all
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField()


class Posting(models.Model):
    """A comment that was sent lately, or is being sent. It is written first, so that no crash can double one."""

    member = models.ForeignKey(Membership, models.CASCADE, related_name="+")
    fingerprint = models.CharField(max_length=64, unique=True)  # of the member, the place and the text
    comment_id = models.CharField(max_length=64, blank=True)  # blank while it isn't known to have landed
    lookalikes = models.JSONField(default=list)  # ids of the equal comments that were there before
    sent_at = models.DateTimeField(default=timezone.now)
