import uuid

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Counter",
            fields=[
                ("name", models.CharField(max_length=255, primary_key=True, serialize=False)),
                ("used", models.IntegerField()),
                ("resets_at", models.FloatField()),
            ],
        ),
        migrations.CreateModel(
            name="Coven",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("slug", models.SlugField(max_length=64, unique=True)),
                ("name", models.CharField(max_length=100)),
                (
                    "level",
                    models.CharField(
                        choices=[("read", "Read"), ("comment", "Read and make changes")], default="read", max_length=10
                    ),
                ),
                ("signs_comments", models.BooleanField(default=True)),
                ("declared", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="Lease",
            fields=[
                ("name", models.CharField(max_length=255, primary_key=True, serialize=False)),
                ("holder", models.UUIDField()),
                ("expires_at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="Membership",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                (
                    "role",
                    models.CharField(
                        choices=[("owner", "Owner"), ("member", "Member")], default="member", max_length=10
                    ),
                ),
                ("allows_comments", models.BooleanField(default=False)),
                ("allows_loops", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "coven",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="memberships", to="covens.coven"
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="memberships",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Invitation",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                (
                    "role",
                    models.CharField(
                        choices=[("owner", "Owner"), ("member", "Member")], default="member", max_length=10
                    ),
                ),
                ("email", models.EmailField(blank=True, max_length=254)),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("expires_at", models.DateTimeField()),
                (
                    "coven",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="invitations", to="covens.coven"
                    ),
                ),
                (
                    "invited_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="invitations", to="covens.membership"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ApiKey",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                (
                    "kind",
                    models.CharField(
                        choices=[("member", "Member key"), ("loop", "Loop key"), ("grant", "Connected client")],
                        default="member",
                        max_length=10,
                    ),
                ),
                ("name", models.CharField(max_length=100)),
                ("prefix", models.CharField(max_length=16)),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("calls_per_minute", models.PositiveIntegerField(blank=True, null=True)),
                ("page_chars", models.PositiveIntegerField(blank=True, null=True)),
                ("tools", models.JSONField(blank=True, null=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("expires_at", models.DateTimeField(blank=True, null=True)),
                ("revoked_at", models.DateTimeField(blank=True, null=True)),
                ("last_used_at", models.DateTimeField(blank=True, null=True)),
                (
                    "member",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="keys", to="covens.membership"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="AuditEntry",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                ("action", models.CharField(max_length=40)),
                ("actor", models.CharField(blank=True, max_length=150)),
                ("detail", models.JSONField(default=dict)),
                ("key_id", models.UUIDField(null=True)),
                ("key_name", models.CharField(blank=True, max_length=100)),
                ("run_id", models.UUIDField(null=True)),
                ("tool", models.CharField(blank=True, max_length=64)),
                ("vendor", models.CharField(blank=True, max_length=10)),
                ("source", models.CharField(blank=True, max_length=200)),
                ("file_key", models.CharField(blank=True, max_length=128)),
                ("node_id", models.TextField(blank=True)),
                ("version", models.CharField(blank=True, max_length=64)),
                ("outcome", models.CharField(default="ok", max_length=32)),
                ("milliseconds", models.PositiveIntegerField(default=0)),
                ("tier1_requests", models.PositiveIntegerField(default=0)),
                ("tier2_requests", models.PositiveIntegerField(default=0)),
                ("tier3_requests", models.PositiveIntegerField(default=0)),
                ("saved_requests", models.PositiveIntegerField(default=0)),
                (
                    "user",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "coven",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="entries",
                        to="covens.coven",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["coven", "at"], name="entries_of_coven"),
                    models.Index(fields=["user", "coven", "at"], name="entries_of_member"),
                    models.Index(fields=["run_id", "coven", "at"], name="entries_of_run"),
                    models.Index(fields=["coven", "key_id", "at"], name="entries_of_key"),
                    models.Index(fields=["coven", "tool", "at"], name="entries_of_tool"),
                    models.Index(fields=["coven", "file_key", "at"], name="entries_of_file"),
                    models.Index(
                        condition=models.Q(("outcome", "ok"), _negated=True),
                        fields=["coven", "at"],
                        name="entries_not_ok",
                    ),
                    models.Index(
                        condition=models.Q(("outcome", "ok"), _negated=True),
                        fields=["coven", "outcome", "at"],
                        name="entries_of_kind",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="DailyUsage",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("day", models.DateField()),
                ("counted_until", models.DateTimeField()),
                ("calls", models.PositiveBigIntegerField(default=0)),
                ("refusals", models.PositiveBigIntegerField(default=0)),
                ("tier1", models.PositiveBigIntegerField(default=0)),
                ("tier2", models.PositiveBigIntegerField(default=0)),
                ("tier3", models.PositiveBigIntegerField(default=0)),
                ("saved", models.PositiveBigIntegerField(default=0)),
                (
                    "coven",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="usage",
                        to="covens.coven",
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("coven", "day"), name="one_usage_per_day")],
            },
        ),
        migrations.AddConstraint(
            model_name="membership",
            constraint=models.UniqueConstraint(fields=("coven", "user"), name="one_membership_per_coven"),
        ),
    ]
