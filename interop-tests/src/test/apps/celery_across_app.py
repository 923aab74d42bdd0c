"""Sends a Celery task to one broker URL, and has a worker on another run it. Takes both URLs and the queue's name."""

import os
import subprocess
import sys

from celery import Celery

from celery_worker import worker

app = Celery("celery_across_app")
app.conf.update(
    task_default_queue=os.environ.get("QUEUE"),
    worker_enable_remote_control=False,
    worker_redirect_stdouts=False,
    broker_transport_options={"region": "us-east-1", "wait_time_seconds": 1},
)


@app.task(name="greet", bind=True)
def greet(task, greeting, names):
    if task.request.retries == 0:
        raise task.retry(countdown=0)
    print("ran", greeting, names, flush=True)


def main(producer_url, worker_url, queue):
    app.conf.update(broker_url=producer_url, task_default_queue=queue)
    greet.delay("hello", names=["a", "b"])

    environment = {**os.environ, "CELERY_BROKER_URL": worker_url, "QUEUE": queue}
    with worker("celery_across_app", "--loglevel=info", env=environment, stdout=subprocess.PIPE, text=True) as process:
        print(next(line for line in process.stdout if line.startswith("ran")), end="", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
