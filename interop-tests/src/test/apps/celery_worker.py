"""Runs a Celery worker for the length of a with statement."""

import contextlib
import os
import signal
import subprocess
import sys


@contextlib.contextmanager
def worker(app, *options, **popen):
    command = [sys.executable, "-m", "celery", "--quiet", "--app", app, "worker", "--concurrency=1", *options]
    with subprocess.Popen(command, start_new_session=True, **popen) as process:
        try:
            yield process
        finally:
            # Celery's own shutdown can stall when a task has only just ended.
            os.killpg(process.pid, signal.SIGKILL)
