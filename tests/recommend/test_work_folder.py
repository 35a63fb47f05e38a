"""Who can reach the files of a build that a Spark cluster runs."""

import os
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from recommend.runners import EVENTS_FILE, PROFILES_FILE, RESULT_FOLDER, share_with_workers

WORKER, WORKERS, OTHERS = 64_001, 64_002, 64_003


@pytest.mark.skipif(os.geteuid() != 0, reason="Only root can act as another account.")
@pytest.mark.parametrize(
    ("mode", "group", "is_let_in"),
    [(0o775, WORKERS, True), (0o775, OTHERS, False), (0o755, WORKERS, False)],
)
def test_only_the_group_that_writes_in_the_work_folder_is_let_in(mode, group, is_let_in):
    with TemporaryDirectory() as work_folder, TemporaryDirectory(dir=work_folder) as folder:
        os.chown(work_folder, -1, WORKERS)
        Path(work_folder).chmod(mode)
        for name in (EVENTS_FILE, PROFILES_FILE):
            Path(folder, name).touch(mode=0o600)
        share_with_workers(Path(folder))

        def succeeds(command, name):
            account = {"user": WORKER, "group": group, "extra_groups": []}
            return subprocess.run([command, Path(folder, name)], **account).returncode == 0

        assert succeeds("cat", EVENTS_FILE) == succeeds("cat", PROFILES_FILE) == is_let_in
        assert succeeds("mkdir", RESULT_FOLDER) == is_let_in
