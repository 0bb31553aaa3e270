"""Execute one notebook: a JSON request on stdin, a JSON result on stdout (see execute.go)."""

from __future__ import annotations

import json
import re
import sys
import tempfile
from typing import Any

import nbformat
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError

ANSI_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
PROGRESS_BAR = re.compile(r"<progress[^>]*></progress> <small>")
WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
TABLE_SCRIPT = re.compile(r'<script class="prefbook-tables">.*?</script>', re.DOTALL)
CRASH_REPORT_BYTES = 2000


def read(request: dict[str, Any]) -> Any:
    """Parse the notebook, and drop all that an earlier run left in it."""
    try:
        notebook = nbformat.reads(request["notebook"], as_version=4)
        nbformat.validate(notebook)
    except (ValueError, AttributeError, TypeError, nbformat.ValidationError) as error:
        sys.exit(f"not a valid notebook: {str(error).splitlines()[0]}")
    spec = request["spec"]
    notebook.metadata.kernelspec = {
        "name": request["name"],
        "display_name": spec["display_name"],
        "language": spec["language"],
    }
    for cell in notebook.cells:
        cell.metadata.pop("execution", None)
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
    return notebook


def execute(notebook: Any, request: dict[str, Any]) -> dict[str, Any] | None:
    """Fill in the notebook's outputs, and describe the cell that stopped the run, if any."""

    class Manager(AsyncKernelManager):
        @property
        def kernel_spec(self) -> KernelSpec:
            return KernelSpec(**request["spec"])

    failure: dict[str, Any] = {}

    def on_cell_start(cell: Any, cell_index: int) -> None:
        failure.update(cell=cell_index + 1, source=cell.source)

    def on_cell_error(execute_reply: dict[str, Any], **_: Any) -> None:
        content = execute_reply["content"]
        message = "\n".join(content.get("traceback") or [content.get("evalue", "")])
        failure["message"] = ANSI_COLOUR.sub("", message)

    client = NotebookClient(
        notebook,
        kernel_manager_class=Manager,
        resources={"metadata": {"path": request["dir"]}},
        timeout=request["timeout"] or None,
        allow_errors=request["keep_going"],
        interrupt_on_timeout=request["keep_going"],
        iopub_timeout=60,  # on a busy machine the default of 4 s drops output
        record_timing=False,
        coalesce_streams=True,
        store_widget_state=False,
        on_cell_start=on_cell_start,
        on_cell_error=on_cell_error,
    )
    with tempfile.TemporaryFile() as log:

        def crash_report() -> str:
            log.seek(0)
            return log.read(CRASH_REPORT_BYTES).decode(errors="replace")

        try:
            client.execute(stdout=log, stderr=log)
        except CellExecutionError:
            pass
        except CellTimeoutError:
            failure["message"] = f"still running after {request['timeout']} s"
        except DeadKernelError:
            failure["message"] = f"the kernel died\n{crash_report()}".strip()
        except (RuntimeError, OSError) as error:
            sys.exit(f"the kernel did not start: {error}\n{crash_report()}")
        else:
            return None
    return failure


def drop_progress_bars(notebook: Any) -> None:
    """A bar says nothing once its cell has ended, and whether there was one depends on timing."""
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = [
                o for o in cell.outputs if not PROGRESS_BAR.match(o.get("data", {}).get("text/html", ""))
            ]


def drop_widgets(notebook: Any) -> None:
    """Controls end with their kernel. What is left is the result of their first values."""
    notebook.metadata.pop("widgets", None)
    for cell in notebook.cells:
        for k, output in enumerate(cell.get("outputs", [])):
            if output.get("data", {}).pop(WIDGET_VIEW, None):
                cell.outputs[k] = output.metadata.get("prefbook_output", output)


def keep_one_table_script(notebook: Any) -> None:
    """Each table comes with the script that sorts it, and one copy serves the whole notebook."""
    outputs = [o.get("data", {}) for cell in notebook.cells for o in cell.get("outputs", [])]
    scripted = [data for data in outputs if TABLE_SCRIPT.search(data.get("text/html", ""))]
    for data in scripted[1:]:
        data["text/html"] = TABLE_SCRIPT.sub("", data["text/html"])


def main() -> None:
    request = json.load(sys.stdin.buffer)
    notebook = read(request)
    failure = execute(notebook, request)
    drop_progress_bars(notebook)
    drop_widgets(notebook)
    keep_one_table_script(notebook)
    notebook.metadata.get("language_info", {}).pop("version", None)
    result = {
        "notebook": nbformat.writes(notebook) + "\n",
        "failure": failure,
    }
    json.dump(result, sys.stdout)


if __name__ == "__main__":
    main()
