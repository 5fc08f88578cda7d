"""Read what a Gradle project depends on, as far as its files say so without being run.

A script is a program, so this goes by the forms that builds commonly use: coordinates in strings,
variables, version catalogs, platforms, Spring's dependency management, and lock files.
"""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from lodemap_index.languages.java.poms import Dependency, expanded
from lodemap_index.languages.spec import FileTree
from lodemap_index.lowering.manifests import Manifests, Table, join, table, upwards

SCRIPTS = ("build.gradle", "build.gradle.kts")
_SETTINGS = ("settings.gradle", "settings.gradle.kts")

_COMMENT = re.compile(
    r"""("(?:\\.|[^"\\\n])*+"?|'(?:\\.|[^'\\\n])*+'?)|//[^\n]*|(?s:/\*.*?(?:\*/|\Z))"""
)
_ASSIGNMENT = re.compile(
    r"""(?:\b(\w++)(?:\s*:\s*String)?\s*(?:[=:]|by\s+extra\s*\()|\[["']([\w.-]+)["']\]\s*="""
    r"""|\bset\(\s*["']([\w.-]+)["']\s*,)\s*["']([^"'\n]*)["']"""
)
_LOOKUP = re.compile(
    r"""\$\{\s*(?:\w+\.)*(?:(?:findP|p)roperty\(|\w+\[|get\()["']([\w.-]+)["'][)\]]\s*\}"""
)
_VARIABLE = re.compile(r"\$\{\s*([\w.-]+)(?:\(\))?\s*\}|\$([a-zA-Z_]\w*(?:\.[a-zA-Z_]\w*)*)")
_HOLDERS = re.compile(r"(\$\{?\s*)(?:(?:rootProject|project|ext|extra)\.)+")
_CONFIGURATION = (
    r"\w*(?:[iI]mplementation|[aA]pi|[cC]ompile(?:Only(?:Api)?)?|[rR]untime(?:Only)?)"
    r"|developmentOnly|optional|provided|shadow|mavenBom|dependency|force"
)
_DECLARATION = re.compile(
    rf"""(?<![\w$-])({_CONFIGURATION})(?:["']\s*[(,]|\s*\(|[ \t]+(?![ \t={{]))"""
    r"((?:[^\n;{}]|\$\{[^\n{}]*\}|(?<=\$)\{[^\n{}]*\}|(?<=[,(\[])\s+){1,2000}+)"
)
_NOTATION = re.compile(
    r"""["']([\w.${}-]+):([\w.${}-]+)(?::([^"':@\n]*))?(?::([\w-]+))?(?:@\w+)?["'](?:\s*\+\s*([\w.]+))?"""
)
_NAMED = re.compile(r"""\b(group|name|module|version)\s*[:=]\s*(?:["']([^"'\n]*)["']|([\w.]+))""")
_ACCESSOR = re.compile(r"""(?<![\w."'$:{-])[a-zA-Z_]\w*(?:\.\w+)*""")
_PROJECT = re.compile(
    r"""\bproject\s*\(\s*(?:path\s*[:=]\s*)?["']([^"'\n]+)["']|\bprojects\.([\w.]+)"""
)
_PLUGIN = re.compile(
    r"""\b(?:id|plugin)\s*+[(:=]?\s*["']([\w.-]+)["']\s*\)?"""
    r"""(?:[ \t]*\.?version\s*+\(?\s*(?:["']([^"'\n]+)["']|([\w.]+)))?|`([\w.-]+)`"""
)
_APPLIED = re.compile(
    r"""\bapply\s*+\(?\s*from\s*[:=][^"'\n]{0,99}["'](?:\$\{?[\w.]+\}?/)?([^"'\n]+)["']"""
)
_RELEASE = re.compile(
    r"""(?:JavaLanguageVersion\.of\(|jvmToolchain\(|sourceCompatibility\s*+=?\s*)["']?"""
    r"(?:JavaVersion\.VERSION_)?(?:1[._])?([0-9]+)"
)
_BOOT = "org.springframework.boot"
_LONGEST = 4000
_MOST_SCRIPTS = 100


@dataclass
class Project:
    dependencies: list[Dependency] = field(default_factory=list)
    platforms: list[Dependency] = field(default_factory=list)
    """The BOMs whose versions take part in choosing the highest."""
    enforced: list[Dependency] = field(default_factory=list)
    """The BOMs whose versions hold against those of other libraries."""
    constraints: list[Dependency] = field(default_factory=list)
    forced: list[Dependency] = field(default_factory=list)
    locked: list[Dependency] = field(default_factory=list)
    projects: list[str] = field(default_factory=list)
    """The folders of those that it depends on."""
    variables: dict[str, str] = field(default_factory=dict)


def stated_release(text: str) -> str:
    return found[1] if (found := _RELEASE.search(text)) else ""


class Builds:
    def __init__(self, tree: FileTree) -> None:
        self._tree, self._manifests = tree, Manifests(tree)
        self._projects: dict[str, Project] = {}
        self._texts: dict[str, str] = {}
        self._scripts = sorted(p for p in tree.paths if p.endswith((".gradle", ".gradle.kts")))
        self._catalogs = sorted(p for p in tree.paths if p.endswith(".versions.toml"))
        self._conventions = {
            posixpath.basename(path).removesuffix(".kts").removesuffix(".gradle"): path
            for path in self._scripts
            if "/src/main/" in path
        }

    def project(self, folder: str) -> Project:
        if folder not in self._projects:
            self._projects[folder] = self._read(folder)
        return self._projects[folder]

    def _read(self, folder: str) -> Project:
        above = upwards(folder)
        top = next((up for up in above if self._present(up, *_SETTINGS)), above[-1])
        above = above[: above.index(top) + 1]
        libraries, plugins, variables = self._catalogs_of(top)
        for up in reversed(above):
            for path in self._present(up, "gradle.properties"):
                variables |= re.findall(
                    r"(?m)^[ \t]*([\w.-]+)[ \t]*[=:][ \t]*(\S+)", self._tree.text(path)
                )
        texts = list(map(self._text, self._scripts_of(above)))
        for text in reversed(texts):
            variables |= {a or b or c: value for a, b, c, value in _ASSIGNMENT.findall(text)}
        project = Project(variables=variables)
        for text in texts:
            constraints = list(_blocks(text, "constraints"))
            for found in _DECLARATION.finditer(text):
                listed = list(_dependencies(found[2][:_LONGEST], variables, libraries))
                is_constraint = any(found.start() in block for block in constraints)
                _list_for(project, found[1], found[2], is_constraint).extend(listed)
                for path, accessor in _PROJECT.findall(found[2]):
                    project.projects += self._folders(top, path or accessor)
        project.enforced += _managed_by_spring("\n".join(texts), variables, plugins)
        project.locked = list(self._locked(folder))
        return project

    def _present(self, folder: str, *names: str) -> list[str]:
        return [path for name in names if (path := join(folder, name)) in self._tree.paths]

    def _text(self, path: str) -> str:
        if path not in self._texts:
            text = _COMMENT.sub(lambda found: found[1] or " ", self._tree.text(path))
            self._texts[path] = _HOLDERS.sub(r"\1", _LOOKUP.sub(r"${\1}", text))
        return self._texts[path]

    def _scripts_of(self, above: list[str]) -> list[str]:
        """A project's own, those above it, which may configure it, and what any of them applies."""
        found = [path for up in above for path in self._present(up, *SCRIPTS, *_SETTINGS)]
        for path in found:
            text, homes = self._text(path), (posixpath.dirname(path), above[-1])
            applied = [
                p for n in _APPLIED.findall(text) for h in homes for p in self._present(h, n)
            ]
            applied = [each for each in applied if each in self._scripts]
            applied += [self._conventions.get(a or b, "") for a, _, _, b in _PLUGIN.findall(text)]
            if len(found) < _MOST_SCRIPTS:
                found += [each for each in dict.fromkeys(applied) if each and each not in found]
        return found

    def _folders(self, top: str, name: str) -> list[str]:
        """The folder of `:web:api`, which `projects.web.api` also stands for."""
        wanted, inside = _letters(name), f"{top}/".lstrip("/")
        homes = [posixpath.dirname(p) for p in self._scripts if posixpath.basename(p) in SCRIPTS]
        homes = [home for home in homes if home.startswith(inside)]
        exact = [home for home in homes if _letters(home.removeprefix(inside)) == wanted]
        return (exact or [home for home in homes if _letters(posixpath.basename(home)) == wanted])[
            :1
        ]

    def _locked(self, folder: str) -> Iterator[Dependency]:
        older = [
            f"gradle/dependency-locks/{n}Classpath.lockfile" for n in ("compile", "testCompile")
        ]
        lines = [
            line
            for path in self._present(folder, "gradle.lockfile", *older)
            for line in re.findall(
                r"(?m)^([\w.-]+):([\w.-]+):([^=\s]+)=?(\S*)", self._tree.text(path)
            )
            if not line[3] or "ompileClasspath" in line[3]
        ]
        # Tests may have another version than the main code.
        for line in sorted(lines, key=lambda line: "compileClasspath" not in line[3]):
            yield Dependency(*line[:3])

    def _catalogs_of(
        self, top: str
    ) -> tuple[dict[str, list[Dependency]], dict[str, tuple[str, str]], dict[str, str]]:
        """The libraries, the plug-ins and the versions, each by its accessor."""
        libraries: dict[str, list[Dependency]] = {}
        plugins: dict[str, tuple[str, str]] = {}
        versions: dict[str, str] = {}
        for path in self._catalogs:
            if posixpath.dirname(path) not in (top, join(top, "gradle")):
                continue
            catalog, name = self._manifests.read(path), posixpath.basename(path).partition(".")[0]
            known = table(catalog, "versions")
            for alias, version in known.items():
                accessor = _accessor(name, "versions", alias)
                versions[accessor] = versions[f"{accessor}.get"] = _version(version, known)
            for alias, entry in table(catalog, "libraries").items():
                group, artifact, version = _entry(entry, known, 3)
                libraries[_accessor(name, alias)] = [Dependency(group, artifact, version)]
            for alias, names in table(catalog, "bundles").items():
                listed = [_accessor(name, str(n)) for n in names] if isinstance(names, list) else []
                bundle = [each for accessor in listed for each in libraries.get(accessor, [])[:1]]
                libraries[_accessor(name, "bundles", alias)] = bundle
            for alias, entry in table(catalog, "plugins").items():
                plugin, version = _entry(entry, known, 2)
                plugins[_accessor(name, "plugins", alias)] = plugin, version
        return libraries, plugins, versions


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()


def _accessor(*names: str) -> str:
    return re.sub(r"[_-]", ".", ".".join(names))


def _entry(entry: object, versions: Table, count: int) -> list[str]:
    """A catalog's entry as its names and, last, its version."""
    if not isinstance(entry, dict):
        return [*str(entry).split(":"), "", ""][:count]
    written = entry.get("module") or entry.get("id") or f"{entry.get('group')}:{entry.get('name')}"
    return [*[*str(written).split(":"), ""][: count - 1], _version(entry.get("version"), versions)]


def _version(written: object, versions: Table) -> str:
    if isinstance(written, dict) and "ref" in written:
        written = versions.get(str(written["ref"]))
    if isinstance(written, dict):
        written = written.get("prefer") or written.get("strictly") or written.get("require")
    return written if isinstance(written, str) else ""


def _blocks(text: str, name: str) -> Iterator[range]:
    end = 0
    for opening in re.finditer(rf"\b{name}\s*\{{", text):
        if opening.start() >= end:
            depth, end = 1, len(text)
            for brace in re.compile("[{}]").finditer(text, opening.end()):
                if not (depth := depth + (1 if brace[0] == "{" else -1)):
                    end = brace.start()
                    break
            yield range(opening.end(), end)


def _list_for(project: Project, word: str, given: str, is_constraint: bool) -> list[Dependency]:
    if word == "mavenBom" or "enforcedPlatform" in given:
        return project.enforced
    if word in ("dependency", "force"):
        return project.forced
    if re.search(r"\bplatform\b\s*\(", given):
        return project.platforms
    return project.constraints if is_constraint else project.dependencies


def _value(name: str, variables: dict[str, str]) -> str:
    """Of `version`, or of `versions.guava`, whose map was read as so many variables."""
    return variables.get(name) or variables.get(name.rpartition(".")[2], f"${name}")


def _filled(text: str, variables: dict[str, str]) -> str:
    names = [braced or bare for braced, bare in _VARIABLE.findall(text)]
    text = expanded(text, {name: _value(name, variables) for name in names}, _VARIABLE)
    return expanded(text, variables, _VARIABLE)


def _dependencies(
    given: str, variables: dict[str, str], libraries: dict[str, list[Dependency]]
) -> Iterator[Dependency]:
    named = {key: text or f"${{{name}}}" for key, text, name in _NAMED.findall(given)}
    if "group" in named and "name" in named:
        parts = [_filled(named.get(key, ""), variables) for key in ("group", "name", "version")]
        yield Dependency(parts[0], parts[1], parts[2])
        return
    for accessor in _ACCESSOR.findall(given):
        if (listed := libraries.get(accessor.removesuffix(".get"))) is not None:
            yield from listed
        elif ":" in (held := _value(accessor, variables)) and len(given + held) < 2 * _LONGEST:
            given += f' "{held}"'
    for alias in re.findall(r"""find(?:Library|Bundle)\(["']([\w.-]+)""", given):
        yield from libraries.get(_accessor("libs", alias), ())
        yield from libraries.get(_accessor("libs.bundles", alias), ())
    for group, artifact, version, classifier, added in _NOTATION.findall(given):
        version = version.removesuffix("!!") + (f"${{{added}}}" if added else "")
        parts = [_filled(part, variables) for part in (group, artifact, version)]
        yield Dependency(parts[0], parts[1], parts[2], classifier)


def _managed_by_spring(
    text: str, variables: dict[str, str], plugins: dict[str, tuple[str, str]]
) -> list[Dependency]:
    """Spring Boot's plug-in brings the BOM of its own version."""
    applied = [
        (name, written or (held and f"${{{held}}}"))
        for name, written, held, _ in _PLUGIN.findall(text)
    ]
    applied += [plugins[each] for each in _ACCESSOR.findall(text) if each in plugins]
    applied += [(_BOOT, v) for v in re.findall(r"""spring-boot-gradle-plugin:([^"'\n]+)""", text)]
    is_managed = "io.spring.dependency-management" in dict(applied) or "BOM_COORDINATES" in text
    versions = [version for name, version in applied if name == _BOOT and version]
    if not is_managed or not versions:
        return []
    return [Dependency(_BOOT, "spring-boot-dependencies", _filled(versions[0], variables))]
