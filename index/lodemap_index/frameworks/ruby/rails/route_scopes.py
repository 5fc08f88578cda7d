"""The state of Rails' router while it draws: what the blocks around a route add to it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Final, NamedTuple

from lodemap_index.wiring.inflection import plural, singular
from lodemap_index.wiring.strings import HOLE

Options = Mapping[str, Any]
"""Strings, lists, hashes and truth values; a term stands for a value that is not known."""

_CANONICAL: Final = ("index", "create", "new", "show", "update", "destroy")


def text_of(value: object) -> str:
    return value if isinstance(value, str) else HOLE if value else ""


def listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _joined(separator: str, *pieces: object) -> str:
    return separator.join(filter(None, map(text_of, pieces)))


class Resource(NamedTuple):
    path: str
    member_path: str
    nested_path: str
    member_name: str
    collection_name: str
    is_single: bool


@dataclass(frozen=True)
class Scope:
    path: str = ""
    module: str = ""
    name: str = ""
    shallow_path: str = ""
    shallow_prefix: str = ""
    options: Options = field(default_factory=dict)
    """Those of which the innermost counts, such as `controller` and `shallow`."""
    path_names: Options = field(default_factory=dict)
    constraints: Options = field(default_factory=dict)
    resource: Resource | None = None
    level: str = ""
    """The block of a resource that it is in: `resources`, `member`, `nested` and so on."""
    has_shallow_resource: bool = False

    @property
    def is_in_resource(self) -> bool:
        return self.level in ("resource", "resources")

    def scoped(self, given: Options) -> "Scope":
        own = dict(given)
        if self.level != "nested":
            own = {"shallow_path": own.get("path"), "shallow_prefix": own.get("as"), **own}
        if "only" in own or "except" in own:
            own = {"only": None, "except": None, **own}
        names, constraints = (own.pop(key, None) for key in ("path_names", "constraints"))
        return replace(
            self,
            path=_joined("/", self.path, own.pop("path", None)),
            module=_joined("/", self.module, own.pop("module", None)),
            name=_joined("_", self.name, own.pop("as", None)),
            shallow_path=_joined("/", self.shallow_path, own.pop("shallow_path", None)),
            shallow_prefix=_joined("_", self.shallow_prefix, own.pop("shallow_prefix", None)),
            options={**self.options, **own},
            path_names={**self.path_names, **(names if isinstance(names, dict) else {})},
            constraints={
                **self.constraints,
                **own,
                **(constraints if isinstance(constraints, dict) else {}),
            },
        )

    def namespace(self, name: str, given: Options) -> "Scope":
        path, prefix = given.get("path", name), given.get("as", name)
        own = {"module": name, "shallow_path": path, "shallow_prefix": prefix, **given}
        return self.at("nested").scoped({**own, "path": path, "as": prefix})

    def of_resource(self, kind: str, name: str, given: Options) -> "Scope":
        is_single, path = kind == "resource", text_of(given.get("path") or name)
        path = "" if given.get("path") == "" else path
        called, key = text_of(given.get("as") or name), text_of(given.get("param") or "id")
        if is_single:
            resource = Resource(path, path, path, called, called, True)
        else:
            one = singular(called)
            many = f"{called}_index" if one == called else called
            resource = Resource(path, f"{path}/:{key}", f"{path}/:{one}_{key}", one, many, False)
        controller = given.get("controller") or (plural(name) if is_single else name)
        return replace(
            self,
            options={**self.options, "controller": controller},
            resource=resource,
            level=kind,
            has_shallow_resource=self.has_shallow_resource or bool(self.options.get("shallow")),
        )

    def at(self, level: str) -> "Scope":
        """Of `member`, `collection`, `new`, `nested` or `root`; outside a resource, itself."""
        if (resource := self.resource) is None or not self.is_in_resource:
            return self
        inner = replace(self, level=level)
        is_shallow = self.options.get("shallow") and not resource.is_single
        if is_shallow and (level == "member" or (level == "nested" and self.has_shallow_resource)):
            inner = replace(inner, path=self.shallow_path, name=self.shallow_prefix)
        if level == "nested":
            return inner.scoped({"path": resource.nested_path, "as": resource.member_name})
        path = resource.member_path if level == "member" else resource.path
        last = self.path_names.get("new", "new") if level == "new" else ""
        return replace(inner, path=_joined("/", inner.path, path, last))

    def _is_canonical(self, action: str) -> bool:
        return self.level in ("collection", "member", "new") and action in _CANONICAL

    def path_of(self, action: str) -> str:
        """Of a route that is given as a symbol."""
        return "" if self._is_canonical(action) else text_of(self.path_names.get(action, action))

    def name_of(self, given: object, action: str) -> str:
        if self.resource and given is None and not action:
            return ""
        own = text_of(action if given is None and not self._is_canonical(action) else given)
        own = re.sub("/+", "_", own.strip("/")).replace("-", "_")
        one = self.resource.member_name if self.resource else ""
        many = self.resource.collection_name if self.resource else ""
        pieces = {
            "nested": (self.name, own),
            "collection": (own, self.name, many),
            "new": (own, "new", self.name, one),
            "member": (own, self.name, one),
            "root": (self.name, many, own),
        }
        return _joined("_", *pieces.get(self.level, (self.name, one, own)))
