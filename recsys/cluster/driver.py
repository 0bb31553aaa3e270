"""Runs a batch of prefbook's jobs on a Dask cluster.

cluster.go starts this, and describes the order that it reads and the events that it writes. Dask pickles
run_job and the functions that it calls, so a worker needs nothing of ours installed.
"""

import base64
import contextlib
import fcntl
import json
import os
import queue
import signal
import subprocess
import sys
import tempfile
import threading
import uuid
from pathlib import Path
from typing import Any, BinaryIO, NoReturn

try:
    import distributed
except ImportError as cause:
    advice = "install distributed from conda-forge, or set PREFBOOK_DASK_PYTHON to a Python that has it"
    print(json.dumps({"error": f"{sys.executable} cannot import Dask ({cause}): {advice}"}))
    sys.exit(1)

CONNECT_SECONDS = 6
POLL_SECONDS = 0.2
RETRIES = 2
EXIT_FAILED = 3  # as in worker.go

Event = dict[str, Any]


# On a worker.


def fetch(batch: str, name: str) -> Path:
    """Copies the program or a split from the scheduler, unless an earlier job has."""
    worker = distributed.get_worker()
    path = Path(worker.local_directory, "prefbook", name)
    path.parent.mkdir(mode=0o700, exist_ok=True)
    with open(f"{path}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not path.exists():
            partial = Path(f"{path}.partial")
            partial.write_bytes(distributed.get_client().get_dataset(f"{batch}-{name}"))
            partial.chmod(0o700)
            partial.rename(path)
            worker.log_event("prefbook-fetched", {"file": name})
    return path


def is_cancelled() -> bool:
    worker = distributed.get_worker()
    task = worker.state.tasks.get(worker.get_current_task())
    return task is None or task.state == "cancelled"


def run_program(command: list[str | Path], log: BinaryIO) -> int:
    """Runs the program until it ends, or its task is cancelled. It exits when its input is closed."""
    # Dask runs a job on each of the worker's threads.
    environment = {"GOMAXPROCS": "1", **os.environ}
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=log, stderr=log, env=environment) as process:
        while not is_cancelled():
            with contextlib.suppress(subprocess.TimeoutExpired):
                return process.wait(POLL_SECONDS)
        process.kill()
    raise RuntimeError("the job was cancelled")


def run_job(job: str, batch: str, program: str, split: str, flag: str, platform: str) -> Event:
    """Does one job. It raises only what is worth retrying."""
    program_file = fetch(batch, program)
    split_file = fetch(batch, split)
    with tempfile.TemporaryDirectory(dir=program_file.parent) as scratch:
        job_file, output, log_file = (Path(scratch, name) for name in ("job", "output", "log"))
        job_file.write_text(job, encoding="utf-8")
        try:
            with log_file.open("wb") as log:
                status = run_program([program_file, flag, job_file, split_file, output], log)
        except OSError as cause:
            raise RuntimeError(f"cannot start a program for {platform} there: {cause}") from None
        if status not in (0, EXIT_FAILED) or not output.exists():
            said = log_file.read_text(errors="replace")[:1000].strip()
            raise RuntimeError(f"the job's process ended with status {status} and no result. {said}".strip())
        if status == EXIT_FAILED:
            return {"error": output.read_text(errors="replace")}
        return {"result": base64.b64encode(output.read_bytes()).decode()}


# Beside the user's program.


def emit(event: Event) -> None:
    print(json.dumps(event), flush=True)


def fail(message: str) -> NoReturn:
    with contextlib.suppress(OSError):
        emit({"error": message})
    os._exit(1)  # Dask's own exit would wait for the scheduler


def connect(address: str) -> distributed.Client:
    advice = "is a scheduler running there, and does Dask's configuration match its TLS settings?"
    # Dask's timeout does not cover a server that accepts the connection, and then says nothing.
    watchdog = threading.Timer(CONNECT_SECONDS + 1, fail, [f"the scheduler does not answer: {advice}"])
    watchdog.start()
    try:
        return distributed.Client(address, timeout=CONNECT_SECONDS)
    except (OSError, RuntimeError, TypeError, ValueError) as cause:  # the last three are for a bad address
        fail(f"cannot reach the scheduler ({cause}): {advice}")
    finally:
        watchdog.cancel()


def read_file() -> bytes:
    size = sys.stdin.buffer.readline()
    if not size:
        raise EOFError
    contents = sys.stdin.buffer.read(int(size))
    if len(contents) < int(size):
        raise EOFError
    return contents


def event_of(future: distributed.Future) -> Event:
    if future.cancelled():
        fail("the scheduler has gone, or has cancelled the jobs")
    cause = future.exception()
    if cause is not None:
        return {"error": f"on a worker: {cause}"}
    event: Event = future.result()
    return event


class Cluster:
    """What the driver watches while it waits: its own input, the scheduler and the workers."""

    def __init__(self, client: distributed.Client) -> None:
        self.client = client
        self.ended: queue.Queue[int | None] = queue.Queue()  # jobs, or None once the input has ended
        self.checked: set[str] = set()
        threading.Thread(target=self.await_end_of_input, daemon=True).start()

    def await_end_of_input(self) -> None:
        os.read(sys.stdin.fileno(), 1)
        self.ended.put(None)

    def next_job(self) -> int | None:
        """Returns a job that has ended within a second, if there is one."""
        try:
            job = self.ended.get(timeout=1)
        except queue.Empty:
            return None
        if job is None:
            raise EOFError
        return job

    def has_workers(self) -> bool:
        """Also refuses a cluster with another Python, which would crash on the bytecode of run_job."""
        if self.client.status != "running":
            fail("the connection to the scheduler was lost")
        workers = set(self.client.nthreads())
        if not workers:
            emit({"note": "waiting for a worker"})
        if not workers <= self.checked:
            self.checked = workers
            versions: Any = self.client.get_versions()
            hosts = {f"the worker {address}": version for address, version in versions["workers"].items()}
            ours = f"{sys.version_info.major}.{sys.version_info.minor}"
            for host, version in {"the scheduler": versions["scheduler"], **hosts}.items():
                theirs = ".".join(version["host"]["python"].split(".")[:2])
                if theirs != ours:
                    advice = "use one version throughout; PREFBOOK_DASK_PYTHON chooses the driver's"
                    raise Mismatch(f"{host} has Python {theirs}, but the driver has {ours}: {advice}")
        return bool(workers)


class Mismatch(Exception):
    """The cluster cannot run this driver's jobs."""


def collect(cluster: Cluster, futures: list[distributed.Future]) -> None:
    """Reports each job as it ends, until all have or the input ends."""
    for job, future in enumerate(futures):
        future.add_done_callback(lambda _, job=job: cluster.ended.put(job))
    left = len(futures)
    while left > 0:
        ended = cluster.next_job()
        if ended is None:
            cluster.has_workers()
            continue
        emit({"job": ended, **event_of(futures[ended])})
        futures[ended].release()
        left -= 1


def run_batch(order: dict[str, Any]) -> None:
    batch = f"prefbook-{uuid.uuid4().hex}"
    program = order["files"][0]
    # A worker keeps its files for later batches. Another program may write a split differently.
    names = {key: f"{program[:16]}-{key}" for key in order["files"]}
    with connect(order["address"]) as client, contextlib.ExitStack() as published:
        emit({"note": "sending the program and the data"})
        # Unlike scattered data, a dataset outlives every worker, and needs none to be there yet.
        for name in names.values():
            client.publish_dataset(read_file(), name=f"{batch}-{name}")
            published.callback(client.unpublish_dataset, f"{batch}-{name}")
        cluster = Cluster(client)
        while not cluster.has_workers():
            cluster.next_job()
        futures = [
            client.submit(
                run_job,
                job["text"],
                batch,
                names[program],
                names[job["split"]],
                order["flag"],
                order["platform"],
                key=f"{batch}-job-{k}",
                retries=RETRIES,
            )
            for k, job in enumerate(order["jobs"])
        ]
        emit({"note": "running"})
        collect(cluster, futures)


def main() -> None:
    # Jupyter interrupts the kernel's whole process group. The kernel then closes this one's input.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        run_batch(json.loads(sys.stdin.buffer.readline()))
    except (EOFError, BrokenPipeError):
        pass  # the user's program has stopped
    except Mismatch as cause:
        fail(str(cause))
    except OSError as cause:
        fail(f"the connection to the scheduler was lost: {cause}")


if __name__ == "__main__":
    main()
