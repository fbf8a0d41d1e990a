import os

import pytest

from aicoven import environment
from aicoven.errors import OperatorError
from benchmarks.harness import installation


@pytest.mark.parametrize(
    "line", ["X=7", "\ufeffX=7\r\n", "export X='7'", 'X = "7"', "X=7  # a comment", "# a comment\n\n  X=7 \n"]
)
def test_an_env_file_is_read_as_people_save_it(line, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "environ", {})
    (tmp_path / ".env").write_bytes(line.encode())
    environment.load_env_file()
    assert environment.number("X", 1) == 7


def test_a_blank_value_counts_as_unset(monkeypatch):
    monkeypatch.setenv("X", " ")
    assert (environment.number("X", 5), environment.flag("X"), environment.words("X")) == (5, False, [])


@pytest.mark.parametrize("value", ["https://Example.com/", "https://example.com:443", " https://example.com "])
def test_an_address_is_written_as_browsers_write_it(value, monkeypatch):
    monkeypatch.setenv("X", value)
    assert environment.origin("X", "") == "https://example.com"


@pytest.mark.parametrize(
    ("read", "value"),
    [
        (lambda: environment.number("X", 1), "ten"),
        (lambda: environment.number("X", 1), "0"),
        (lambda: environment.flag("X"), "maybe"),
        (lambda: environment.mapping("X"), "[]"),
        (lambda: environment.origin("X", ""), "example.com"),
        (lambda: environment.origin("X", ""), "https://example.com/aicoven"),
        (lambda: environment.origin("X", ""), "https://example.com:port"),
    ],
)
def test_a_bad_value_is_refused_by_name(read, value, monkeypatch):
    monkeypatch.setenv("X", value)
    with pytest.raises(OperatorError, match=r"^X must be"):
        read()


def test_a_command_reports_a_bad_setting_in_one_line():
    with installation(AICOVEN_ENCRYPTION_KEYS="short") as place:
        done = place.attempt("check")
    assert done.stderr == "aicoven: Each key in AICOVEN_ENCRYPTION_KEYS needs at least 32 random characters.\n"


def test_the_deployment_checks_are_clean_with_an_https_address():
    with installation(AICOVEN_URL="https://aicoven.example.com") as place:
        assert place.run("check", "--deploy").startswith("System check identified no issues")
