import json
import os
import subprocess
from pathlib import Path

import pytest

PROGRAM = os.environ.get("COVERSEEK", str(Path(__file__).parents[2] / "build" / "coverseek"))


class Program:
    """Runs coverseek in one folder."""

    def __init__(self, folder, program=PROGRAM):
        self.folder = folder
        self.program = program

    def start(self, *arguments, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        return subprocess.Popen([self.program, *map(str, arguments)], cwd=self.folder, **options)

    def __call__(self, *arguments, status=0, **options):
        """Returns standard output and standard error."""
        process = self.start(*arguments, **options)
        output, errors = ((text or b"").decode() for text in process.communicate(timeout=300))
        assert process.returncode == status, errors
        return output, errors

    def lines(self, *arguments, status=0):
        output = self(*arguments, "--json", status=status)[0]
        return [json.loads(line) for line in output.splitlines()]

    def json(self, *arguments, status=0):
        (record,) = self.lines(*arguments, status=status)
        return record

    def error(self, *arguments, status=1):
        return self(*arguments, status=status)[1]


@pytest.fixture
def coverseek(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Program(tmp_path)


@pytest.fixture
def real_data():
    folder = os.environ.get("COVERSEEK_TEST_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("COVERSEEK_TEST_DATA names no folder")
    return Path(folder)
