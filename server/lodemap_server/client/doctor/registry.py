"""The client's probes, in the order of the report. Only `doctor` imports this."""

from collections.abc import Callable, Iterable

from lodemap_server.api.probe_result import Probe
from lodemap_server.client.doctor import handshake, host_entries, installation

IN_CLIENT: tuple[Callable[[str], Iterable[Probe]], ...] = (
    installation.home_folder,
    installation.other_daemons,
    installation.grammars,
    host_entries.probes,
    handshake.probes,
)
"""These see the caller's environment, and are given the root. None may run the project's code."""

WITHOUT_ROOT: tuple[Callable[[str], Iterable[Probe]], ...] = (
    installation.home_folder,
    installation.grammars,
    host_entries.probes,
    handshake.probes,
)
"""Those of the front end's that can be given an empty root."""
