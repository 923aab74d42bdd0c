"""A small application on Celery. Takes the server's URL, starts a worker, and prints what it saw."""

import os
import subprocess
import sys
import time

from celery import Celery

from celery_worker import worker

app = Celery("celery_app", backend="rpc://")


@app.task
def add(one, other):
    return one + other


@app.task
def now():
    return time.time()


@app.task(bind=True)
def succeed_at_the_third_try(task):
    if task.request.retries < 2:
        raise task.retry(countdown=0.1)
    return task.request.retries


def main():
    with worker("celery_app", "--hostname=worker@here", stdout=sys.stderr):
        print("sum", add.delay(2, 3).get(timeout=60))
        asked = time.time()
        print("waited", now.apply_async(countdown=0.5).get(timeout=60) >= asked + 0.5)
        print("retries", succeed_at_the_third_try.delay().get(timeout=60))
        celery = [sys.executable, "-m", "celery", "--app", "celery_app"]
        ping = [*celery, "inspect", "ping", "--json", "--destination=worker@here", "--timeout=60"]
        print(subprocess.check_output(ping, text=True).strip())


if __name__ == "__main__":
    os.environ["CELERY_BROKER_URL"] = sys.argv[1]
    # Imported again, so that its tasks have the names that the worker knows.
    import celery_app

    celery_app.main()
