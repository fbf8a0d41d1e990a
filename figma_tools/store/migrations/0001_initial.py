import uuid

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("connections", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="KnownFile",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("key", models.CharField(max_length=128)),
                ("token_mark", models.CharField(blank=True, max_length=16)),
                ("project_key", models.CharField(blank=True, max_length=128)),
                ("name", models.TextField(blank=True)),
                ("editor_type", models.CharField(blank=True, max_length=32)),
                ("version", models.CharField(blank=True, max_length=64)),
                ("touched_at", models.CharField(blank=True, max_length=64)),
                ("changed_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("checked_at", models.DateTimeField(null=True)),
                ("edited_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("too_large", models.BooleanField(default=False)),
                ("no_variables", models.TextField(blank=True)),
                ("no_variables_until", models.DateTimeField(null=True)),
                (
                    "account",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="known_files",
                        to="connections.account",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Copy",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("kind", models.CharField(max_length=40)),
                ("subject", models.TextField(blank=True)),
                ("stamp", models.CharField(max_length=140)),
                ("version", models.CharField(max_length=64)),
                ("name", models.TextField(blank=True)),
                ("modified_at", models.CharField(blank=True, max_length=64)),
                ("size", models.PositiveBigIntegerField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("used_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                (
                    "file",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="copies",
                        to="store.knownfile",
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="knownfile",
            constraint=models.UniqueConstraint(fields=("account", "key"), name="known_once"),
        ),
        migrations.AddIndex(
            model_name="copy",
            index=models.Index(fields=["file", "kind"], name="copies_of_file"),
        ),
    ]
