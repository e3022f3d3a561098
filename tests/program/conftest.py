import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

PROGRAM = os.environ.get("COVERSEEK", str(Path(__file__).parents[2] / "build" / "coverseek"))
BUILD = Path(PROGRAM).parent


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


@pytest.fixture
def with_gpu(tmp_path, monkeypatch):
    """Installs the program with another module in the place of the CUDA back end and its driver."""

    def install(module):
        if not (BUILD / module).exists():
            pytest.skip(f"this build has no {module}")
        folder = tmp_path / "installed"
        folder.mkdir()
        for name in ("coverseek-reader", "libcoverseek_algebra.so"):
            (folder / name).symlink_to(BUILD / name)
        for name in ("libcoverseek_cuda.so", "libcuda.so.1"):
            (folder / name).symlink_to(BUILD / module)
        monkeypatch.setenv("LD_LIBRARY_PATH", str(folder))
        return Program(tmp_path, shutil.copy(PROGRAM, folder))

    return install
