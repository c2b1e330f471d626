import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

from tests.campaigns.company import succeed
from tests.projects import rows

PAGE = Path(__file__).parents[2] / "docs" / "tutorial.md"
COMMAND = re.compile(r"[^\n]*<<'END'\n.*?^END$|[^\n]+", re.DOTALL | re.MULTILINE)


def test_the_tutorials_commands_print_what_it_shows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    printed = ""
    for language, text in re.findall(r"^```(\w+)\n(.*?)^```", PAGE.read_text(), re.DOTALL | re.MULTILINE):
        if language == "text":
            assert all(line in printed for line in text.splitlines()), printed
            continue
        printed = ""
        for line in COMMAND.findall(text):
            if line.startswith("cd "):
                monkeypatch.chdir(line.removeprefix("cd "))
            elif line.startswith(("liftmart run", "liftmart campaign")):
                # In this process, which has already paid for their imports.
                printed += succeed(".", *shlex.split(line)[1:]).stdout
            else:
                printed += subprocess.run(
                    line, shell=True, check=True, stdout=subprocess.PIPE, text=True
                ).stdout
    assert rows(".", "select status, treated_count from marts.campaign_results") == [("complete", 560)]
    assert rows(".", "select count(auc) from monitoring.performance") == [(3,)]
