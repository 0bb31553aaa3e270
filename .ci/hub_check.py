"""Use a running hub as two students would. Run inside the hub image, by .ci/image."""

import json
import subprocess
import sys
import time
import uuid
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import requests
import websocket

HUB = sys.argv[1]
PASSWORDS = {"student1": "first password", "student2": "second:password"}
TOUR = "01-tour.ipynb"


def check(condition: bool, claim: str) -> None:
    if not condition:
        sys.exit(f"FAIL: {claim}")
    print(f"ok: {claim}", flush=True)


def wait_for(ready: Callable[[], bool], what: str) -> None:
    for _ in range(240):
        try:
            if ready():
                return
        except requests.ConnectionError:
            pass
        time.sleep(0.5)
    sys.exit(f"FAIL: {what} did not start")


class Browser:
    """One user's cookies, and the requests that JupyterLab would make with them."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.session = requests.Session()

    def xsrf(self, path: str) -> str:
        return self.session.cookies.get("_xsrf", path=path) or ""

    def log_in(self, password: str) -> int:
        self.session.get(f"{HUB}/hub/login")
        form = {"username": self.name, "password": password, "_xsrf": self.xsrf("/hub/")}
        return self.session.post(f"{HUB}/hub/login", data=form).status_code

    def open_server(self) -> None:
        def landed() -> bool:
            page = self.session.get(f"{HUB}/user/{self.name}/")
            return page.ok and f"/user/{self.name}/lab/tree/{TOUR}" in page.url

        wait_for(landed, f"{self.name}'s server")

    def api(self, method: str, path: str, owner: str = "", body: Any = None) -> requests.Response:
        url = f"{HUB}/user/{owner or self.name}/api/{path}"
        headers = {"X-XSRFToken": self.xsrf(f"/user/{self.name}/")}
        return self.session.request(method, url, json=body, headers=headers)

    def connect(self) -> websocket.WebSocket:
        """Start a kernel for the tour."""
        kernel = self.api("POST", "kernels", body={"name": "prefbook"}).json()["id"]
        url = f"{HUB}/user/{self.name}/api/kernels/{kernel}/channels"
        cookie = self.session.prepare_request(requests.Request("GET", url)).headers["Cookie"]
        return websocket.create_connection(url.replace("http", "ws", 1), cookie=cookie, timeout=120)


def execute(kernel: websocket.WebSocket, code: str) -> dict[str, Any]:
    header = {"msg_id": uuid.uuid4().hex, "msg_type": "execute_request", "version": "5.3"}
    content = {"code": code, "silent": False}
    request = {"header": header, "parent_header": {}, "metadata": {}, "content": content}
    kernel.send(json.dumps(request | {"channel": "shell"}))
    while True:
        message = json.loads(kernel.recv())
        if message["header"]["msg_type"] == "execute_reply":
            reply: dict[str, Any] = message["content"]
            return reply


def kernel_memory(name: str) -> str:
    """Report the resident memory of the user's one kernel."""
    uid = Path("/home", name).stat().st_uid
    for path in Path("/proc").glob("[0-9]*/status"):
        try:
            status = dict(line.split(":", 1) for line in path.read_text().splitlines())
        except OSError:
            continue  # it has just ended
        if status["Name"].strip() == "prefbook-kernel" and int(status["Uid"].split()[0]) == uid:
            fields = ("VmRSS", "RssAnon")
            return ", ".join(f"{field} {int(status[field].split()[0]) >> 10} MiB" for field in fields)
    sys.exit(f"FAIL: no kernel runs as {name}")


def run_tour(name: str) -> Browser:
    browser = Browser(name)
    check(browser.log_in(PASSWORDS[name]) == 200, f"{name} logs in")
    browser.open_server()
    kernel = browser.connect()
    execute(kernel, "1")
    print(f"{name}'s idle kernel: {kernel_memory(name)}")
    cells = browser.api("GET", f"contents/{TOUR}").json()["content"]["cells"]
    replies = [execute(kernel, cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    errors = [reply for reply in replies if reply["status"] != "ok"]
    check(bool(replies) and not errors, f"{name} runs the tour's {len(replies)} cells {errors or ''}")
    print(f"{name}'s kernel after the tour: {kernel_memory(name)}")
    return browser


def check_apart(visitor: Browser, owner: str) -> None:
    page = visitor.session.get(f"{HUB}/user/{owner}/lab")
    check(page.status_code in (403, 404), f"{visitor.name} cannot open {owner}'s server")
    contents = visitor.api("GET", f"contents/{TOUR}", owner)
    check(contents.status_code == 403, f"{visitor.name} cannot use {owner}'s API")
    for private in (f"/home/{owner}/prefbook-notebooks/{TOUR}", "/srv/hub/roster.txt"):
        read = subprocess.run(
            ["cat", private], user=visitor.name, group="users", capture_output=True, check=False
        )
        check(b"Permission denied" in read.stderr, f"{visitor.name} cannot read {private}")
    [file] = Path("/home", owner).glob(".run/kernel-*.json")
    connection = json.loads(file.read_text())
    at_home = connection["transport"] == "ipc" and connection["ip"].startswith(f"/home/{owner}/")
    check(at_home, f"{owner}'s kernel listens only in a private folder")


def main() -> None:
    wait_for(lambda: requests.get(f"{HUB}/hub/health").ok, "the hub")
    check(Browser("student1").log_in("a wrong password") == 403, "a wrong password is refused")
    with ThreadPoolExecutor() as pool:
        first, second = pool.map(run_tour, PASSWORDS)
    check_apart(first, second.name)
    check_apart(second, first.name)


if __name__ == "__main__":
    main()
