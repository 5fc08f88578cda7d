"""Every source of probes, in the order of the report. Only an examination imports this."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, TypeVar

from lodemap_server.api.probes import Probe, failed
from lodemap_server.client.doctor import handshake, host_entries, installation
from lodemap_server.handlers.notes import health
from lodemap_server.handlers.status import doctor

if TYPE_CHECKING:
    from lodemap_server.handlers.call import Call

T = TypeVar("T")

IN_DAEMON: tuple[Callable[["Call"], Iterable[Probe]], ...] = (
    doctor.root,
    doctor.repository,
    doctor.config,
    doctor.daemon,
    doctor.watcher,
    doctor.model,
    doctor.cache,
    health.probes,
)
"""These start no program but git."""

IN_FRONT_END: tuple[Callable[[str], Iterable[Probe]], ...] = (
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


def gathered(sources: Iterable[Callable[[T], Iterable[Probe]]], subject: T) -> list[Probe]:
    """One source that meets a broken disk must not hide what the others find."""
    probes: list[Probe] = []
    for source in sources:
        try:
            probes += source(subject)
        except OSError as error:
            name = source.__name__.replace("_", " ")
            probes.append(failed(name, str(error), "this was not probed", "mend that, and retry"))
    return probes
