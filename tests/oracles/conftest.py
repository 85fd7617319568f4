import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

BUILD = Path(os.environ["STRIATE_BUILD"])


@pytest.fixture
def probe(tmp_path):
    """Calls the library. Its errors become ValueError, and it must print nothing else."""

    def call(command, file, *rest):
        out = tmp_path / "probe.npy"
        line = [BUILD / "tests/probe", command, file, out, *map(str, rest)]
        done = subprocess.run(line, capture_output=True, text=True, check=False)
        assert done.returncode in (0, 1)
        assert done.stderr.count("\n") == done.returncode
        if done.returncode:
            raise ValueError(done.stderr)
        return np.load(out)

    return call


@pytest.fixture
def example(tmp_path):
    """Runs an example, which writes to tmp_path/out."""

    def run(name, *args, status=0):
        line = [BUILD / "examples" / name, "--out", tmp_path / "out", *map(str, args)]
        done = subprocess.run(line, capture_output=True, errors="replace", check=False)
        assert done.returncode == status, done.stderr
        return done.stderr if status else tmp_path / "out"

    return run
