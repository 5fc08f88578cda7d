"""How each project's tests are set up, which `doctor` asks before it probes their runners."""

from msgspec import Struct

from lodemap_server.api.operation import Answer, Operation, Request
from lodemap_verify.projects import Project


class Setup(Struct):
    project: Project
    runner: str
    has_tests: bool
    has_collector: bool = False
    writes_trx: bool = True
    environments: tuple[str, ...] = ()
    """Those that the settings name."""


class Setups(Answer):
    setups: list[Setup]


SETUPS = Operation("test setups", Request, Setups, timeout=3)
