import uuid

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("covens", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Design",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("linked", "Linked design"),
                            ("uploaded", "Uploaded document"),
                            ("saved", "Saved frame"),
                        ],
                        max_length=10,
                    ),
                ),
                ("task", models.CharField(blank=True, max_length=200)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "vendor",
                    models.CharField(blank=True, choices=[("figma", "Figma"), ("zeplin", "Zeplin")], max_length=10),
                ),
                ("key", models.CharField(max_length=128)),
                ("node_id", models.TextField(blank=True)),
                ("project_key", models.CharField(blank=True, max_length=128)),
                ("version", models.CharField(blank=True, max_length=64)),
                ("touched_at", models.CharField(blank=True, max_length=64)),
                ("is_cited", models.BooleanField(default=False)),
                ("filename", models.CharField(blank=True, max_length=255)),
                ("markdown", models.TextField(blank=True)),
                (
                    "status",
                    models.CharField(
                        choices=[("importing", "Importing"), ("ready", "Ready"), ("failed", "Failed")],
                        db_index=True,
                        default="ready",
                        max_length=10,
                    ),
                ),
                (
                    "step",
                    models.CharField(
                        choices=[
                            ("queued", "Waiting to start"),
                            ("layers", "Reading the layers"),
                            ("pictures", "Drawing the pictures"),
                            ("retry", "Waiting to try again"),
                        ],
                        default="queued",
                        max_length=10,
                    ),
                ),
                ("importer", models.JSONField(default=list)),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("due_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("error", models.TextField(blank=True)),
                (
                    "added_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="covens.membership",
                    ),
                ),
                (
                    "coven",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="designs",
                        to="covens.coven",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="FailedRender",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("mark", models.CharField(max_length=16)),
                ("reason", models.TextField()),
                ("retry_at", models.DateTimeField()),
                (
                    "design",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="failed_renders",
                        to="linked.design",
                    ),
                ),
                (
                    "member",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="covens.membership"
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="design",
            constraint=models.UniqueConstraint(
                fields=("coven", "task", "kind", "key", "node_id"), name="one_design_per_task"
            ),
        ),
        migrations.AddConstraint(
            model_name="failedrender",
            constraint=models.UniqueConstraint(fields=("design", "member"), name="one_failed_render"),
        ),
    ]
