"""Every setting comes from the environment or from `.env` in the working folder, and none is required."""

from pathlib import Path
from urllib.parse import urlsplit

import environ
import platformdirs
from django.http.request import split_domain_port

from aicoven import environment as env
from aicoven.crypto import MIN_KEY_CHARS, generate_token
from aicoven.datadir import ADDRESS_FILE, SECRET_KEY_FILE, create_folder, read_or, read_secret
from aicoven.errors import OperatorError

env.load_env_file()

PACKAGE = Path(__file__).resolve().parent
ASSETS = PACKAGE / "_assets" if (PACKAGE / "_assets").is_dir() else PACKAGE.parent

# The product

_folder = Path(env.text("AICOVEN_DATA_DIR", platformdirs.user_data_dir("aicoven")))
AICOVEN_DATA_DIR = create_folder(_folder.expanduser().resolve())
AICOVEN_URL = env.origin("AICOVEN_URL", read_or(AICOVEN_DATA_DIR / ADDRESS_FILE, "http://127.0.0.1:8000"))
AICOVEN_ENCRYPTION_KEYS = env.words("AICOVEN_ENCRYPTION_KEYS")
if any(len(key) < MIN_KEY_CHARS for key in AICOVEN_ENCRYPTION_KEYS):
    raise OperatorError(f"Each key in AICOVEN_ENCRYPTION_KEYS needs at least {MIN_KEY_CHARS} random characters.")
AICOVEN_CALLS_PER_MINUTE = env.number("AICOVEN_CALLS_PER_MINUTE", 600)
AICOVEN_STORE_MEGABYTES = env.number("AICOVEN_STORE_MEGABYTES", 2048, least=0)  # 0 keeps nothing
AICOVEN_OPEN_SIGNUP = env.flag("AICOVEN_OPEN_SIGNUP")
AICOVEN_ACTIVITY_DAYS = env.number("AICOVEN_ACTIVITY_DAYS", 365, least=1)
AICOVEN_STORE_DAYS = env.number("AICOVEN_STORE_DAYS", 30)

# The vendors

FIGMA_API_URL = env.text("FIGMA_API_URL", "https://api.figma.com").rstrip("/")
FIGMA_IMAGE_ORIGINS = env.words("FIGMA_IMAGE_ORIGINS")
FIGMA_CLIENT_ID = env.text("FIGMA_CLIENT_ID")
FIGMA_CLIENT_SECRET = env.text("FIGMA_CLIENT_SECRET")
FIGMA_OAUTH_SCOPES = env.words("FIGMA_OAUTH_SCOPES")
ZEPLIN_API_URL = env.text("ZEPLIN_API_URL", "https://api.zeplin.dev").rstrip("/")
ZEPLIN_IMAGE_ORIGINS = env.words("ZEPLIN_IMAGE_ORIGINS")

# Django

DEBUG = env.flag("AICOVEN_DEBUG")
SECRET_KEY = env.text("AICOVEN_SECRET_KEY") or read_secret(
    AICOVEN_DATA_DIR / SECRET_KEY_FILE, lambda: generate_token() + generate_token()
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
    "axes",
    "django_q",
    "oauth2_provider",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "aicoven.covens",
    "connections",
    "figma_tools",
    "figma_tools.store",
    "figma_tools.linked",
]

MIDDLEWARE = [
    "aicoven.monitoring.middleware",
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
    "aicoven.covens.middleware.back_to_the_form",
    "axes.middleware.AxesMiddleware",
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

DATABASES = {"default": environ.Env.db_url_config(env.text("DATABASE_URL") or "sqlite://:memory:")}
if not env.text("DATABASE_URL"):
    DATABASES["default"]["NAME"] = str(AICOVEN_DATA_DIR / "aicoven.sqlite3")
if not DATABASES["default"].get("ENGINE", "").endswith(("sqlite3", "postgresql")):
    raise OperatorError("DATABASE_URL must look like postgres://user:password@host/name or sqlite:////path/to/file.")
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    DATABASES["default"]["CONN_MAX_AGE"] = None
    DATABASES["default"]["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 20,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL; PRAGMA secure_delete=FAST",
    }
else:
    _pool = {"min_size": 1, "max_size": env.number("AICOVEN_DATABASE_CONNECTIONS", 10), "timeout": 20}
    DATABASES["default"]["OPTIONS"] = {"pool": _pool, "connect_timeout": 10, **DATABASES["default"].get("OPTIONS", {})}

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
if _backend := env.text("AICOVEN_STORAGE"):
    STORAGES["default"] = {"BACKEND": _backend, "OPTIONS": env.mapping("AICOVEN_STORAGE_OPTIONS")}

# A job whose process was killed runs again after `retry` seconds. One that raised does not.
Q_CLUSTER = {
    "name": "aicoven",
    "orm": "default",
    "workers": env.number("AICOVEN_JOB_WORKERS", 2),
    "timeout": 300,
    "retry": 330,
    "ack_failures": True,
    "catch_up": False,
    "max_rss": 512 * 1024,
}

# Logs and metrics

AICOVEN_METRICS_TOKEN = env.text("AICOVEN_METRICS_TOKEN")
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"json": {"()": "aicoven.logs.JsonFormatter"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "json"}},
    "root": {"handlers": ["stderr"], "level": env.one_of("AICOVEN_LOG_LEVEL", ["warning", "info", "error"]).upper()},
    "loggers": {
        "django": {"handlers": [], "level": "WARNING"},
        "django.request": {"level": "ERROR"},  # a refusal is an event, and needs no line here
        "httpx": {"level": "WARNING"},  # it would log the URL of every request
    },
}

# Users

LOGIN_URL = LOGOUT_REDIRECT_URL = "covens:sign_in"
LOGIN_REDIRECT_URL = "tools:home"
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
PASSWORD_RESET_TIMEOUT = 24 * 3600
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]

# By username and address together, so that one guesser shuts out neither an office nor a user who is elsewhere.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_FAILURE_LIMIT = 8
AXES_COOLOFF_TIME = 0.25  # hours
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_RESET_ON_SUCCESS = AXES_DISABLE_ACCESS_LOG = True
AXES_VERBOSE = False
AXES_LOCKOUT_TEMPLATE = "registration/locked_out.html"

EMAIL_URL = env.text("EMAIL_URL")
if EMAIL_URL:
    vars().update(environ.Env.email_url_config(EMAIL_URL))
EMAIL_TIMEOUT = 15
DEFAULT_FROM_EMAIL = env.text("AICOVEN_EMAIL_FROM") or f"AICoven <aicoven@{urlsplit(AICOVEN_URL).hostname}>"

# Security

_address = urlsplit(AICOVEN_URL)
_secure = _address.scheme == "https"
ALLOWED_HOSTS = [split_domain_port(_address.netloc)[0], "localhost", "127.0.0.1", "[::1]"]
CSRF_TRUSTED_ORIGINS = [f"{_address.scheme}://{_address.netloc}"]
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = _secure
SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https") if _secure else None
SECURE_HSTS_SECONDS = env.number("AICOVEN_HSTS_SECONDS", 365 * 86400, least=0) if _secure else 0
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = _secure
AICOVEN_PROXIES = env.number("AICOVEN_PROXIES", 1 if _secure else 0, least=0)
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
SPECTACULAR_SETTINGS = {
    "TITLE": "AICoven",
    "DESCRIPTION": "Read the designs that a coven has chosen. A coven's Keys page creates the key.",
    "VERSION": "1",
    "OAS_VERSION": "3.1.0",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "SORT_OPERATIONS": False,
    "POSTPROCESSING_HOOKS": [],
    "APPEND_COMPONENTS": {"securitySchemes": {"key": {"type": "http", "scheme": "bearer"}}},
    "SECURITY": [{"key": []}],
}

# OAuth for MCP clients

_app_schemes = env.words("AICOVEN_OAUTH_SCHEMES") or ["cursor", "vscode", "vscode-insiders", "windsurf", "zed"]
_strict = ["IMPLICIT_GRANT", "PASSWORD_GRANT", "PKCE_METHOD", "ACCESS_TOKEN_TRANSPORT", "AUTHZ_RESPONSE_ISS"]
OAUTH2_PROVIDER = {
    # People reach a local server as localhost or as 127.0.0.1, and clients insist on the one that was typed.
    "OIDC_ISS_ENDPOINT": "" if _address.hostname in ("localhost", "127.0.0.1", "::1") else AICOVEN_URL,
    "OAUTH2_SERVER_CLASS": "oauthlib.oauth2.WebApplicationServer",
    "OAUTH2_VALIDATOR_CLASS": "figma_tools.oauth.validator.Validator",
    "OAUTH2_GRANT_TYPES_SUPPORTED": ["authorization_code", "refresh_token"],
    "OAUTH2_TOKEN_ENDPOINT_AUTH_METHODS_SUPPORTED": ["none", "client_secret_basic", "client_secret_post"],
    "OAUTH2_PROTECTED_RESOURCE_NAME": "AICoven",
    "SCOPES": {"mcp": "Use one coven's tools"},
    "ACCESS_TOKEN_GENERATOR": "figma_tools.oauth.grants.generate_access_token",
    "REFRESH_TOKEN_GENERATOR": "figma_tools.oauth.grants.generate_refresh_token",
    "ACCESS_TOKEN_EXPIRE_SECONDS": 8 * 3600,  # revoking doesn't wait for this
    "REFRESH_TOKEN_EXPIRE_SECONDS": 90 * 86400,
    "REFRESH_TOKEN_REUSE_PROTECTION": True,
    "ALLOWED_REDIRECT_URI_SCHEMES": ["https", "http", *_app_schemes],
    "ALLOW_LOCALHOST_LOOPBACK": True,
    "DCR_ENABLED": True,
    "CIMD_ENABLED": True,
    "CIMD_METADATA_FETCHER": "figma_tools.oauth.clients.DocumentFetcher",
    "CIMD_REGISTRATION_PERMISSION_CLASSES": ["figma_tools.oauth.clients.OnlyForConsent"],
    **{f"COMPLIANT_BCP_RFC9700_{rule}": True for rule in [*_strict, "TOKEN_STORAGE"]},
}
SILENCED_SYSTEM_CHECKS = ["oauth2_provider.W008"]  # an http redirect is accepted for loopback only
