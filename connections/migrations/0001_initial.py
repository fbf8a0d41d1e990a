import uuid

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("covens", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Credential",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("token", "Personal access token"),
                            ("sign_in", "Sign-in"),
                            ("variable", "Declared by the operator"),
                        ],
                        max_length=10,
                    ),
                ),
                ("sealed_token", models.TextField(blank=True)),
                ("sealed_refresh_token", models.TextField(blank=True)),
                ("expires_at", models.DateTimeField(blank=True, null=True)),
                ("grant", models.CharField(blank=True, max_length=255, null=True, unique=True)),
                ("secret_name", models.CharField(blank=True, max_length=100)),
                ("variable", models.CharField(blank=True, max_length=200)),
                ("refusal", models.TextField(blank=True)),
                ("missing_scopes", models.JSONField(default=list)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="Account",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("vendor", models.CharField(choices=[("figma", "Figma"), ("zeplin", "Zeplin")], max_length=10)),
                ("vendor_user_id", models.CharField(blank=True, max_length=100)),
                ("handle", models.CharField(max_length=200)),
                ("email", models.CharField(blank=True, max_length=254)),
                ("source_name", models.CharField(blank=True, max_length=100, null=True, unique=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="accounts",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "credential",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="accounts",
                        to="connections.credential",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Cooldown",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("budget", models.CharField(max_length=255)),
                ("tier", models.PositiveSmallIntegerField()),
                ("subject", models.CharField(max_length=128)),
                ("until", models.DateTimeField()),
                ("cause", models.TextField()),
                ("plan", models.CharField(blank=True, max_length=32)),
                ("limit_type", models.CharField(blank=True, max_length=32)),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("subject", "budget", "tier"), name="one_cooldown")],
            },
        ),
        migrations.CreateModel(
            name="Choice",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("vendor", models.CharField(choices=[("figma", "Figma"), ("zeplin", "Zeplin")], max_length=10)),
                ("kind", models.CharField(choices=[("file", "File"), ("project", "Project")], max_length=10)),
                ("key", models.CharField(max_length=128)),
                ("name", models.TextField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "chosen_with",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="choices",
                        to="connections.account",
                    ),
                ),
                (
                    "coven",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="choices", to="covens.coven"
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("coven", "key", "vendor", "kind"), name="chosen_once")],
            },
        ),
        migrations.CreateModel(
            name="Connection",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "account",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="connections",
                        to="connections.account",
                    ),
                ),
                (
                    "member",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="connections", to="covens.membership"
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("member", "account"), name="one_connection_per_account")
                ],
            },
        ),
        migrations.AddConstraint(
            model_name="account",
            constraint=models.UniqueConstraint(
                condition=models.Q(("source_name", None)),
                fields=("user", "vendor", "vendor_user_id"),
                name="one_account_per_login",
            ),
        ),
    ]
