"""The product's own settings, in a throwaway data folder."""

import atexit
import os
import shutil
import tempfile

os.environ["AICOVEN_DATA_DIR"] = tempfile.mkdtemp(prefix="aicoven-tests-")
atexit.register(shutil.rmtree, os.environ["AICOVEN_DATA_DIR"], ignore_errors=True)

from aicoven.settings import *  # noqa: F403
from aicoven.settings import AICOVEN_DATA_DIR, ALLOWED_HOSTS, DATABASES

ALLOWED_HOSTS = [*ALLOWED_HOSTS, "testserver"]
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True  # or every test client would index the static files
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # On disk, so that threads lock it as they do in production.
    DATABASES["default"]["TEST"] = {"NAME": str(AICOVEN_DATA_DIR / "test.sqlite3")}
