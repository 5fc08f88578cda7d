"""Work out what a `pom.xml` asks for, with its parents, properties, profiles and imported BOMs."""

import posixpath
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from lodemap_index.languages.java.repositories import Coordinates, Repositories
from lodemap_index.languages.java.versions import allows

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

Key = tuple[str, str, str]
"""A group, an artifact and a classifier: of each, a class path has one version."""

_DEEPEST = 16
_LONGEST_VALUE = 500
_PROPERTY = re.compile(r"\$\{([^${}]+)\}")
_FOREIGN_ENTITY = re.compile(r"&(?!(?:amp|lt|gt|quot|apos);|#)")
_RELEASE_PROPERTIES = ("maven.compiler.release", "maven.compiler.source", "java.version")


class Dependency(NamedTuple):
    group: str
    artifact: str
    version: str = ""
    classifier: str = ""
    scope: str = ""
    type: str = ""
    optional: str = ""
    exclusions: frozenset[tuple[str, str]] = frozenset()

    @property
    def key(self) -> Key:
        return self.group, self.artifact, "tests" if self.type == "test-jar" else self.classifier


@dataclass
class Pom:
    """As it is written, or with what it inherits. Properties are not yet put in."""

    own: Coordinates
    parent: Coordinates | None = None
    parent_path: str = ""
    packaging: str = ""
    is_from_gradle: bool = False
    properties: dict[str, str] = field(default_factory=dict)
    dependencies: list[Dependency] = field(default_factory=list)
    managed: list[Dependency] = field(default_factory=list)


class Model(NamedTuple):
    """What a project or an artifact depends on."""

    dependencies: tuple[Dependency, ...] = ()
    managed: Mapping[Key, Dependency] = {}
    has_jar: bool = True
    platforms: tuple[Dependency, ...] = ()
    """The BOMs that it imports, if it was published by Gradle."""


class Poms:
    """A pom is known by its coordinates or, outside the repositories, by its path."""

    def __init__(
        self,
        repositories: Repositories,
        read: Callable[[str], str],
        ours: Iterable[str],
        overrides: Mapping[str, str],
        jdk: str,
    ) -> None:
        self._repositories, self._read = repositories, read
        self._overrides, self._jdk = overrides, jdk
        self._written: dict[str | Coordinates, Pom | None] = {}
        self._models: dict[tuple[str | Coordinates, int], Model | None] = {}
        self._overridden: dict[tuple[Coordinates, tuple[tuple[str, str], ...]], Model] = {}
        self.problems: dict[str, str] = {}
        """The poms that cannot be parsed, with the causes."""
        self._ours: dict[tuple[str, str], list[str]] = {}
        for path in ours:
            if pom := self._as_written(path):
                self._ours.setdefault(pom.own[:2], []).append(path)

    def in_workspace(self, group: str, artifact: str) -> list[str]:
        return self._ours.get((group, artifact), [])

    def model(self, source: str | Coordinates) -> Model | None:
        """None if the pom is not there."""
        return self._model(source, 0)

    def overridden(self, bom: Coordinates, variables: Mapping[str, str]) -> Model | None:
        """Spring's plug-in for Gradle lets a build set a BOM's properties, such as `h2.version`."""
        pom = self._inherited(bom) if variables else None
        if pom is None or not (names := pom.properties.keys() & variables.keys()):
            return self.model(bom)
        given = tuple([(name, variables[name]) for name in sorted(names)])
        if (bom, given) not in self._overridden:
            pom.properties.update(given)
            self._overridden[bom, given] = self._effective(pom, bom, 0)
        return self._overridden[bom, given]

    def _model(self, source: str | Coordinates, depth: int) -> Model | None:
        # With the depth in the key, imports that go in a circle end, whichever is asked for first.
        if (source, depth) not in self._models:
            pom = self._inherited(source) if depth < _DEEPEST else None
            self._models[source, depth] = self._effective(pom, source, depth) if pom else None
        return self._models[source, depth]

    def _effective(self, pom: Pom, source: str | Coordinates, depth: int) -> Model:
        values = pom.properties | (dict(self._overrides) if isinstance(source, str) else {})
        for prefix, of in ("", pom.own), ("parent.", pom.parent or pom.own):
            for name, value in zip(("groupId", "artifactId", "version"), of, strict=True):
                values[f"project.{prefix}{name}"] = values[f"pom.{prefix}{name}"] = value
                values.setdefault(prefix + name, value)
        wanted = {each.key: each for each in (_filled(d, values) for d in pom.dependencies)}
        # A library may inherit hundreds of versions, and only those of its dependencies count.
        is_kept = depth or isinstance(source, str) or pom.packaging == "pom"
        names = {each.artifact for each in wanted.values()}
        rules = [
            d
            for d in pom.managed
            if is_kept or d.artifact in names or d.scope == "import" or "$" in d.artifact
        ]
        listed = {each.key: each for each in (_filled(d, values) for d in rules)}
        managed: dict[Key, Dependency] = {}
        boms = tuple([each for each in listed.values() if each.scope == "import"])
        for bom in reversed(boms):
            ours = self.in_workspace(*bom[:2]) if isinstance(source, str) else []
            found = self._model(ours[0] if ours else Coordinates(*bom[:3]), depth + 1)
            managed.update(found.managed if found else {})
        managed.update({key: each for key, each in listed.items() if each.scope != "import"})
        dependencies = tuple([_completed(each, managed.get(key)) for key, each in wanted.items()])
        platforms = boms if pom.is_from_gradle else ()
        return Model(dependencies, managed if is_kept else {}, pom.packaging != "pom", platforms)

    def _inherited(self, source: str | Coordinates) -> Pom | None:
        line: list[Pom] = []
        at: str | Coordinates | None = source
        while at is not None and len(line) < _DEEPEST and (pom := self._as_written(at)):
            line.append(pom)
            at = self._parent_of(pom, at)
        if not line:
            return None
        whole = Pom(line[0].own, line[0].parent, "", line[0].packaging, line[0].is_from_gradle)
        for pom in reversed(line):
            whole.properties.update(pom.properties)
        whole.dependencies = _merged([pom.dependencies for pom in line])
        whole.managed = _merged([pom.managed for pom in line])
        return whole

    def _parent_of(self, pom: Pom, at: str | Coordinates) -> str | Coordinates | None:
        if pom.parent is None or not isinstance(at, str):
            return pom.parent
        beside = posixpath.normpath(posixpath.join(posixpath.dirname(at), pom.parent_path))
        beside = beside if beside.endswith(".xml") else posixpath.normpath(f"{beside}/pom.xml")
        for path in beside, *self.in_workspace(*pom.parent[:2]):
            other = self._as_written(path) if path != at else None
            if other is not None and other.own[:2] == pom.parent[:2]:
                versions = other.own.version, pom.parent.version
                if versions[0] == versions[1] or "$" in "".join(versions) or not all(versions):
                    return path
        return pom.parent

    def _as_written(self, source: str | Coordinates) -> Pom | None:
        if source not in self._written:
            text = self._read(source) if isinstance(source, str) else self._repositories.pom(source)
            try:
                self._written[source] = parse(text, self._jdk) if text else None
            except ValueError as error:
                self.problems[str(source)] = str(error)
                self._written[source] = None
        return self._written[source]


def stated_release(text: str) -> str:
    """The version of Java that a pom names outright."""
    found = (re.search(rf"<{re.escape(name)}>\s*([0-9.]+)", text) for name in _RELEASE_PROPERTIES)
    return next((each[1] for each in found if each), "")


def parse(text: str, jdk: str) -> Pom:
    from xml.etree import ElementTree

    # Old poms use HTML's entities. With none but XML's own left, none can be made to explode.
    text = re.sub(r"""\sxmlns=(["'])[^"']*\1""", "", _FOREIGN_ENTITY.sub("&amp;", text.lstrip()))
    try:
        root = ElementTree.fromstring(text)
    except ElementTree.ParseError as error:
        raise ValueError(str(error)) from None
    if root.tag != "project":
        raise ValueError("it describes no project")
    above = root.find("parent")
    parent = None if above is None else _coordinates(above, Coordinates("", "", ""))
    pom = Pom(_coordinates(root, parent or Coordinates("", "", "")), parent)
    pom.parent_path = root.findtext("parent/relativePath", "..").strip().replace("\\", "/")
    pom.packaging = _text(root, "packaging")
    pom.is_from_gradle = "published-with-gradle-metadata" in text
    profiles = root.findall("profiles/profile")
    active = [profile for profile in profiles if _is_active(profile, jdk)]
    usual = [each for each in profiles if _text(each, "activation/activeByDefault") == "true"]
    for part in root, *(active or usual):
        pom.properties |= {
            each.tag: (each.text or "").strip() for each in part.findall("properties/*")
        }
        pom.dependencies += map(_dependency, part.findall("dependencies/dependency"))
        pom.managed += map(
            _dependency, part.findall("dependencyManagement/dependencies/dependency")
        )
    if (moved := root.find("distributionManagement/relocation")) is not None:
        pom.packaging, pom.dependencies = "pom", [Dependency(*_coordinates(moved, pom.own))]
    return pom


def _text(element: "Element", path: str) -> str:
    return (element.findtext(path) or "").strip()


def _coordinates(element: "Element", otherwise: Coordinates) -> Coordinates:
    written = (_text(element, name) for name in ("groupId", "artifactId", "version"))
    return Coordinates(*(own or other for own, other in zip(written, otherwise, strict=True)))


def _dependency(element: "Element") -> Dependency:
    get = {each.tag: (each.text or "").strip() for each in element}.get
    excluded = element.findall("exclusions/exclusion") if get("exclusions") is not None else ()
    return Dependency(
        get("groupId", ""),
        get("artifactId", ""),
        get("version", ""),
        get("classifier", ""),
        get("scope", ""),
        get("type", ""),
        get("optional", ""),
        frozenset([(_text(each, "groupId"), _text(each, "artifactId")) for each in excluded]),
    )


def _is_active(profile: "Element", jdk: str) -> bool:
    """In a plain build. One that depends on a file or on the system is taken not to be."""
    conditions = [each for each in profile.findall("activation/*") if each.tag != "activeByDefault"]
    return bool(conditions) and all(_holds(each, jdk) for each in conditions)


def _holds(condition: "Element", jdk: str) -> bool:
    if condition.tag == "property":
        return any(_text(condition, part).startswith("!") for part in ("name", "value"))
    if condition.tag != "jdk" or not jdk or not (wanted := (condition.text or "").strip()):
        return False
    if wanted.startswith(("[", "(")):
        return allows(wanted, jdk)
    return jdk.startswith(wanted.lstrip("!")) != wanted.startswith("!")


def _merged(nearest_first: list[list[Dependency]]) -> list[Dependency]:
    found: dict[Key, Dependency] = {}
    for listed in nearest_first:
        for key, each in {each.key: each for each in listed}.items():
            found.setdefault(key, each)
    return list(found.values())


def _filled(dependency: Dependency, values: Mapping[str, str]) -> Dependency:
    if "$" not in "".join(dependency[:7]):
        return dependency
    group, artifact, version, classifier, scope, kind, optional = (
        expanded(text, values, _PROPERTY) for text in dependency[:7]
    )
    return Dependency(group, artifact, version, classifier, scope, kind, optional, dependency[7])


def expanded(text: str, values: Mapping[str, str], reference: re.Pattern[str]) -> str:
    """With the values put in. An unknown one stays as it is written."""

    def value(found: re.Match[str]) -> str:
        return values.get(found[found.lastindex or 0], found[0])[:_LONGEST_VALUE]

    for _ in range(_DEEPEST):
        if "$" not in text or len(text) > _LONGEST_VALUE:
            break
        text, before = reference.sub(value, text), text
        if text == before:
            break
    return text


def _completed(dependency: Dependency, managed: Dependency | None) -> Dependency:
    if managed is None:
        return dependency
    return dependency._replace(
        version=dependency.version or managed.version,
        scope=dependency.scope or managed.scope,
        exclusions=dependency.exclusions or managed.exclusions,
    )
