"""Who is answered, and how the command starts and ends."""

import json
import subprocess
import sys
import zipfile

import psutil

from tests.support.notes import opened, save
from tests.support.processes import wait_until
from tests.support.systems import require_posix
from tests.test_install import CHECKOUT


def test_only_the_token_with_the_right_host_and_origin_is_answered(shop, launch):
    key = save(shop, "Totals are in cents")
    dashboard, other = launch(shop.root), launch(shop.root)
    port, change = dashboard.port, json.dumps({"id": key, "text": "Totals are in yen"})
    sockets = psutil.Process(dashboard.process.pid).net_connections()
    assert [tuple(each.laddr) for each in sockets] == [("127.0.0.1", port)]

    for status, headers in (
        (401, {"Authorization": ""}),
        (401, {"Authorization": "Bearer é"}),
        (401, {"Authorization": f"Bearer {other.token}"}),
        (403, {"Host": f"shop.invalid:{port}"}),
        (403, {"Host": f"127.0.0.1.shop.invalid:{port}"}),
        (403, {"Host": f"127.0.0.1:{other.port}"}),
        (403, {"Origin": "http://shop.invalid"}),
        (403, {"Origin": "null"}),
        (403, {"Origin": other.origin}),
    ):
        assert dashboard.call("notes.change", change, **headers)[0] == status, headers
    assert dashboard.send(f"/api/notes.change?token={dashboard.token}", change)[0] == 401
    assert opened(shop, key).text == "Totals are in cents"

    page = f"/?token={dashboard.token}"
    for path in "/", "/?token=", "/?ticket=", f"/?token={other.token}":
        status, text, _ = dashboard.send(path)
        assert (status, "`lodemap dashboard` printed" in text) == (401, True)
    assert dashboard.send(page, Host=f"shop.invalid:{port}")[0] == 403
    status, _, headers = dashboard.send(page, Host=f"localhost:{port}")
    assert (status, headers["Referrer-Policy"]) == (200, "no-referrer")
    assert "frame-ancestors 'none'" in headers["Content-Security-Policy"]
    assert dashboard.call("notes.change", change, Origin=dashboard.origin)[0] == 200
    assert opened(shop, key).text == "Totals are in yen"


def test_bad_requests_are_explained(project, launch):
    dashboard = launch(project.root)
    for name in "edit", "check", "maintain", "notes.erase", "nothing":
        assert dashboard.call(name) == (404, f"The dashboard offers no operation '{name}'.")
    for body in "", "[", b"\xff", '{"limit": 0}':
        status, text = dashboard.call("inspect.notes", body)
        assert (status, "cannot be read" in text) == (400, True)
    assert dashboard.send("/assets/../routes.py")[0] == 404

    taken = project.run("dashboard", "--no-open", "--port", str(dashboard.port))
    assert taken.returncode == 1
    assert f"port {dashboard.port} of 127.0.0.1 cannot be used" in taken.stderr


def test_a_browser_is_opened_on_an_address_that_works_once(project, launch, tmp_path):
    require_posix("a shell script")
    browser, log = tmp_path / "browser", tmp_path / "address"
    browser.write_text(f"#!/bin/sh\necho \"$1\" > '{log}'\n")
    browser.chmod(0o755)
    dashboard = launch(project.root, flags=(), BROWSER=str(browser))
    address = wait_until(lambda: log.exists() and log.read_text().strip())
    assert dashboard.token not in address
    path = address.removeprefix(dashboard.origin)
    assert dashboard.send(path)[2]["Location"] == f"/?token={dashboard.token}"
    assert dashboard.send(path)[0] == 401


def test_other_commands_load_no_web_framework():
    script = "import sys, lodemap.main; print({'starlette', 'uvicorn'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


def test_the_wheel_holds_every_asset(tmp_path):
    command = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(command, cwd=CHECKOUT, check=True)
    folder = CHECKOUT / "dashboard"
    assets = {path.relative_to(folder).as_posix() for path in folder.glob("*/assets/**/*.*")}
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if "_dashboard/assets/" in name} == assets
    assert "lodemap_dashboard/assets/index.html" in assets
