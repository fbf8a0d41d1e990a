"""Every setting comes from the environment or from `.env` in the working folder, and none is required."""

from pathlib import Path
from urllib.parse import urlsplit

import environ
import platformdirs

from aicoven.crypto import generate_token
from aicoven.datadir import read_secret

env = environ.Env()
if Path(".env").is_file():
    env.read_env(".env", encoding="utf-8-sig")

PACKAGE = Path(__file__).resolve().parent
ASSETS = PACKAGE / "_assets" if (PACKAGE / "_assets").is_dir() else PACKAGE.parent

# The product

AICOVEN_DATA_DIR = Path(env.str("AICOVEN_DATA_DIR", "") or platformdirs.user_data_dir("aicoven")).expanduser().resolve()
AICOVEN_DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
AICOVEN_URL = (env.str("AICOVEN_URL", "") or "http://127.0.0.1:8000").rstrip("/")
AICOVEN_ENCRYPTION_KEYS = [key.strip() for key in env.list("AICOVEN_ENCRYPTION_KEYS", default=[])]
AICOVEN_CALLS_PER_MINUTE = env.int("AICOVEN_CALLS_PER_MINUTE", 600)
AICOVEN_STORE_MEGABYTES = env.int("AICOVEN_STORE_MEGABYTES", 2048)
AICOVEN_STORE_DAYS = env.int("AICOVEN_STORE_DAYS", 30)

# The vendors

FIGMA_API_URL = env.str("FIGMA_API_URL", "https://api.figma.com").rstrip("/")
FIGMA_IMAGE_ORIGINS = [origin.strip() for origin in env.list("FIGMA_IMAGE_ORIGINS", default=[])]
FIGMA_CLIENT_ID = env.str("FIGMA_CLIENT_ID", "")
FIGMA_CLIENT_SECRET = env.str("FIGMA_CLIENT_SECRET", "")
ZEPLIN_API_URL = env.str("ZEPLIN_API_URL", "https://api.zeplin.dev").rstrip("/")

# Django

DEBUG = env.bool("AICOVEN_DEBUG", False)
SECRET_KEY = env.str("AICOVEN_SECRET_KEY", "") or read_secret(
    AICOVEN_DATA_DIR / "secret_key", lambda: generate_token() + generate_token()
)
ROOT_URLCONF = "aicoven.urls"
WSGI_APPLICATION = "aicoven.wsgi.application"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TIME_ZONE = "UTC"
USE_I18N = False

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "django_q",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "aicoven.covens",
    "connections",
    "figma_tools",
    "figma_tools.store",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": ["aicoven.covens.templatetags.ui", "django.contrib.humanize.templatetags.humanize"],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    },
]

FORM_RENDERER = "aicoven.covens.rendering.FormRenderer"

# Served straight from the package, so that there is no collectstatic step.
STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS / "static"]
WHITENOISE_USE_FINDERS = True

# Database and storage

DATABASES = {"default": env.db_url_config(env.str("DATABASE_URL", "") or "sqlite://:memory:")}
if not env.str("DATABASE_URL", ""):
    DATABASES["default"]["NAME"] = str(AICOVEN_DATA_DIR / "aicoven.sqlite3")
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    DATABASES["default"]["CONN_MAX_AGE"] = None
    DATABASES["default"]["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 20,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL; PRAGMA secure_delete=FAST",
    }
else:
    DATABASES["default"].setdefault("OPTIONS", {}).setdefault("pool", {"min_size": 2, "max_size": 10, "timeout": 20})

STORAGES = {
    "default": {
        "BACKEND": "django.core.files.storage.FileSystemStorage",
        "OPTIONS": {
            "location": AICOVEN_DATA_DIR / "store",
            "file_permissions_mode": 0o600,
            "directory_permissions_mode": 0o700,
        },
    },
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}

Q_CLUSTER = {"name": "aicoven", "orm": "default", "workers": 2, "timeout": 300, "retry": 330, "catch_up": False}

# Users

LOGIN_URL = LOGOUT_REDIRECT_URL = "covens:sign_in"
LOGIN_REDIRECT_URL = "tools:home"

# Security

_address = urlsplit(AICOVEN_URL)
_secure = _address.scheme == "https"
ALLOWED_HOSTS = [_address.hostname or "localhost", "localhost", "127.0.0.1", "[::1]"]
CSRF_TRUSTED_ORIGINS = [f"{_address.scheme}://{_address.netloc}"]
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = _secure
DATA_UPLOAD_MAX_MEMORY_SIZE = 2 * 1024 * 1024

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "img-src": ["'self'", "data:"],
        "base-uri": ["'none'"],
        "object-src": ["'none'"],
        "frame-ancestors": ["'none'"],
        "form-action": ["'self'"],
    },
}

# REST

REST_FRAMEWORK = {
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "UNAUTHENTICATED_USER": None,
}
