"""`lodemap doctor`: `status doctor`, which also reports when there is no workspace to ask."""

import contextlib
import sys

import click
import msgspec

from lodemap import options, terminal
from lodemap_base.errors import Refusal
from lodemap_server.api.probe_result import Probe, failed, gathered, render
from lodemap_server.api.status import STATUS, StatusRequest
from lodemap_server.api.style import Style
from lodemap_server.client.client import Client
from lodemap_server.client.connection import Fault


@click.command(
    params=[options.root_option(), options.json_option()],
    epilog=options.examples("doctor", "doctor --json"),
)
def doctor(root: str | None, as_json: bool) -> None:
    """Probe the installation, and say how to mend what is wrong."""
    probes = _examined(root)
    if as_json:
        print(msgspec.json.encode({"probes": probes}).decode())
    else:
        print(*render(probes, Style(terminal.wants_colour())), sep="\n")
    sys.exit(any(probe.state == "fail" for probe in probes))


def _examined(given: str | None) -> list[Probe]:
    from lodemap_server.client.doctor import registry

    effect = "nothing can be asked about the code, and the workspace was not probed"
    try:
        root = options.chosen_root(given)
    except Refusal as refusal:
        cause, _, remedy = str(refusal).rpartition("; ")
        return [failed("root", cause, effect, remedy), *gathered(registry.WITHOUT_ROOT, "")]
    try:
        with contextlib.closing(Client(root)) as client:
            return client.call(STATUS, StatusRequest(view="doctor")).probes
    except (Refusal, Fault) as error:
        trouble = failed("daemon", str(error), effect, "run `lodemap daemon stop`, and retry")
        return [trouble, *gathered(registry.IN_CLIENT, root)]
