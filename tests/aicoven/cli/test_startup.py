import re


def test_short_commands_leave_the_routes_and_the_tools_unloaded(place):
    place.declare([])
    place.settings["PYTHONPROFILEIMPORTTIME"] = "1"
    key = ("key", "create", "--coven", "acme", "--member", "owner1")
    for words in (("apply", "covens.yaml"), ("user", "link", "ann"), key, ("doctor",)):
        report = place.attempt(*words)
        imported = re.findall(r"\| +(\S+)\n", report.stderr)
        assert report.stdout, report.stderr
        assert "django.db" in imported
        assert "figma_tools.registry" not in imported, words
