"""The packages that have no wheel on some system, where lodemap is installed without them."""

from importlib.util import find_spec
from typing import NamedTuple


class OptionalPart(NamedTuple):
    package: str
    module: str
    effect: str
    """What is off without it."""
    remedy: str = "install lodemap again with Python 3.13, for which every part has a wheel"

    @property
    def is_missing(self) -> bool:
        return find_spec(self.module) is None

    @property
    def problem(self) -> str:
        return f"{self.package} is not installed"


ONNX_RUNTIME = OptionalPart(
    "onnxruntime",
    "onnxruntime",
    "search by intent and recall go by words alone",
)
YAML = OptionalPart(
    "PyYAML",
    "yaml",
    "notes in Markdown and Spring's YAML settings are not read, and edits of YAML are not checked",
)
PARTS = ONNX_RUNTIME, YAML
