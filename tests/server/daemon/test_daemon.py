import json
import os
import shutil
import signal
import socket
import stat
import subprocess
import threading

import psutil
import pytest

from lodemap_base.errors import Cancelled, Refusal
from lodemap_base.framing import frame
from lodemap_server.api.definition import DEFINITION, DefinitionRequest
from lodemap_server.client.connection import CancelToken
from lodemap_server.transport import wire
from lodemap_server.transport.address import address_of
from tests.support.processes import daemons, freeze, is_gone, wait_until, workers
from tests.support.systems import require_linux, require_posix


@pytest.fixture
def served(project):
    return project.write({"a.py": "def f(): ...\n"}).use_daemon()


def daemon_of(project):
    return psutil.Process(project.answer("status").pid)


def test_ten_clients_starting_together_get_one_daemon(served, home, tmp_path):
    def start(number):
        env = os.environ | dict.fromkeys(
            ["TMPDIR", "XDG_RUNTIME_DIR", "XDG_CACHE_HOME"], str(tmp_path / str(number))
        )
        return subprocess.Popen(
            ["lodemap", "status", "--json"], cwd=served.root, env=env, stdout=subprocess.PIPE
        )

    answers = [json.loads(client.communicate()[0]) for client in [start(n) for n in range(10)]]
    assert {(a["pid"], a["server"]) for a in answers} == {
        (daemon.pid, "daemon") for daemon in daemons(home)
    }
    assert len(daemons(home)) == 1


def test_a_killed_daemon_is_replaced_unnoticed_and_its_workers_leave(served, home):
    served.answer("index")
    first, helpers = daemon_of(served), workers(home)
    first.kill()
    assert served.ask("definition", target="f") == "a.py:1 def f()"
    assert daemon_of(served) != first
    wait_until(lambda: helpers and all(map(is_gone, helpers)))


def test_a_request_in_flight_survives_the_daemon(served):
    require_posix("SIGSTOP")
    first = daemon_of(served)
    freeze(first)
    threading.Timer(0.2, first.kill).start()
    assert served.ask("definition", target="f") == "a.py:1 def f()"


def test_a_cancelled_request_leaves_the_connection_usable(served):
    require_posix("SIGSTOP")
    daemon, ticket = daemon_of(served), CancelToken()
    freeze(daemon)
    ticket.cancel()
    with pytest.raises(Cancelled):
        served.client.call(DEFINITION, DefinitionRequest(target="f"), ticket)
    daemon.send_signal(signal.SIGCONT)
    assert daemon_of(served) == daemon


def test_status_and_stop(served, home):
    assert served.run("daemon", "status").stdout.startswith("not running")
    daemon = daemon_of(served)
    assert f"pid {daemon.pid}" in served.run("daemon", "status").stdout
    assert served.run("daemon", "stop").stdout.startswith("stopped")
    assert not workers(home)
    wait_until(lambda: is_gone(daemon))
    assert json.loads(served.run("daemon", "status", "--json").stdout)["running"] is False


def test_an_idle_daemon_leaves_and_comes_back_on_demand(served, monkeypatch):
    monkeypatch.setenv("LODEMAP_IDLE_SECONDS", "1")
    daemon = daemon_of(served)
    wait_until(lambda: is_gone(daemon))
    assert served.names() == {"f"}


@pytest.mark.parametrize("what", ["root", "home"])
def test_the_daemon_leaves_when_its_root_or_home_is_deleted(served, home, what):
    if what == "home":
        require_posix("deleting an open file")
    served.answer("index")
    daemon = daemon_of(served)
    shutil.rmtree(served.root if what == "root" else home / "run")
    wait_until(lambda: is_gone(daemon))
    if what == "root":
        with pytest.raises(Refusal, match="is gone"):
            served.names()


def test_the_socket_is_private_even_under_a_long_home(served, monkeypatch, tmp_path):
    require_posix("file modes")
    home = tmp_path / ("long" * 40)
    monkeypatch.setenv("LODEMAP_HOME", str(home))
    assert served.answer("status").server == "daemon"
    path = address_of(str(served.root)).socket
    for private in home, os.path.dirname(path), path:
        assert stat.S_IMODE(os.stat(private).st_mode) & 0o077 == 0


def test_children_inherit_neither_sockets_nor_the_clients_output(served, home):
    require_linux("/proc")
    served.run("index")
    (daemon,) = daemons(home)
    assert os.readlink(f"/proc/{daemon.pid}/fd/0") == os.devnull
    assert os.readlink(f"/proc/{daemon.pid}/fd/1").endswith(".log")
    assert [worker.net_connections("unix") for worker in workers(home)] == [[]]


def test_a_repository_cannot_put_its_modules_in_the_daemon(served, tmp_path):
    served.write({"msgspec.py": f"open({str(tmp_path / 'ran')!r}, 'w')"})
    assert served.run("definition", "f").stdout == "a.py:1 def f()\n"
    assert not (tmp_path / "ran").exists()


def test_where_no_daemon_can_start_it_runs_in_process_and_says_so(served, home):
    served.write({home / "run": "a file in the way"})
    assert served.run("definition", "f").stdout == "a.py:1 def f()\n"
    assert "server: in-process (" in served.run("status").stdout
    assert not daemons(home)


def test_another_wire_version_gets_a_daemon_of_its_own(served, monkeypatch):
    ours = address_of(str(served.root))
    monkeypatch.setattr(wire, "VERSION", wire.VERSION + 1)
    theirs = address_of(str(served.root))
    assert ours.socket != theirs.socket and ours.lock != theirs.lock


@pytest.mark.parametrize("garbage", [b"\xff" * 9, frame(b"\xc1"), frame(b"\x80")])
def test_a_confused_client_is_dropped_alone(served, garbage):
    require_posix("AF_UNIX")
    daemon = daemon_of(served)
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(address_of(str(served.root)).socket)
        connection.sendall(garbage)
        while connection.recv(999):
            pass
    assert daemon_of(served) == daemon
