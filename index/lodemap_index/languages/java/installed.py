"""Which installed source a Java name is in: the JDK's, or a jar's on its project's class path.

A package is known as `/org.shop@web`: by its name, and by the project whose class path is meant.
The JDK's own packages have no project. A class is sought only in the file of its name.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property

from lodemap_base.wording import some
from lodemap_index.languages.installed import Archive, Disk, Installed, Library, is_within
from lodemap_index.languages.java import gradle, poms
from lodemap_index.languages.java.class_paths import Artifact, ClassPaths
from lodemap_index.languages.java.jdk import Jdk, find_jdk, release_of
from lodemap_index.languages.java.modules import BUILD_FILES, Projects
from lodemap_index.languages.java.repositories import Repositories
from lodemap_index.languages.java.source_sets import Folder, Listings, SourceSet
from lodemap_index.languages.spec import PACKAGE, FileTree, Language, Missing, is_library
from lodemap_index.lowering.manifests import join

_HOMES = (
    "java.lang",
    "java.util",
    "java.util.function",
    "java.util.stream",
    "java.util.concurrent",
    "java.util.concurrent.atomic",
    "java.lang.ref",
)
"""The packages that the prelude's classes are from."""
_MOST_NAMED = 3


class _Jars(SourceSet):
    """What one project depends on."""

    def __init__(
        self, artifacts: Sequence[Artifact], repositories: Repositories, shared: Listings
    ) -> None:
        found = [
            (each, repositories.sources(each.coordinates, each.classifier)) for each in artifacts
        ]
        super().__init__([archive for _, archive in found if archive], shared)
        self.artifacts = {archive.unpacked: each for each, archive in found if archive}
        self.lacking = [each for each, archive in found if archive is None and each.has_jar]


class JavaInstalled(Installed):
    def __init__(self, tree: FileTree, language: Language, disk: Disk) -> None:
        super().__init__(tree, language, disk)
        self._of_project: dict[str, _Jars] = {}
        self._listings: Listings = {}
        self._owners: dict[str, str | None] = {}

    def find(self, importer: str, specifier: str) -> str | Missing:
        for project in self._projects_of(importer, specifier):
            if not specifier or self._folders(specifier, project):
                return _name_of(specifier, project)
        return Missing.LIBRARY

    def child(self, module: str, name: str) -> str | None:
        package, project = _taken_apart(module)
        # A class is sought at the root too, and should not have every jar listed for that.
        if not module.startswith(PACKAGE) or (not package and name[:1].isupper()):
            return None
        return self._package(f"{package}.{name}".removeprefix("."), project)

    def names_in(self, module: str) -> list[str]:
        """A package's packages and classes, by the names of their folders and files."""
        package, project = _taken_apart(module)
        paths = [path for folder in self._folders(package, project) for path in folder.sources()]
        inner = [name for each in self._sets(package, project) for name in each.inner(package)]
        return inner + [path.rpartition("/")[2].removesuffix(".java") for path in paths]

    def rest_of(self, package: str) -> str | None:
        return self._package(*_taken_apart(package))

    def parts_for(self, package: str, name: str) -> tuple[str, Collection[str]]:
        key, project = _taken_apart(package)
        found = (each.file(key, name) for each in self._sets(key, project) if key)
        return key, [path] if (path := next(filter(None, found), None)) else []

    def root_of(self, path: str) -> str | None:
        root = self.disk.unpacked_root(path)
        is_known = root and (root in self._standard.archives or self._owner(root) is not None)
        return root if is_known else None

    def is_standard(self, path: str) -> bool:
        return self.disk.unpacked_root(path) in self._standard.archives

    def library_of(self, path: str) -> Library | None:
        if path.startswith(PACKAGE):
            folders = self._folders(*_taken_apart(path))
            path = _path_of(folders[0]) if folders else ""
        if (root := self.root_of(path)) is None:
            return None
        if (project := None if self.is_standard(root) else self._owner(root)) is not None:
            return _library(root, self._jars(project).artifacts[root])
        module = path.removeprefix(root)[1:].partition("/")[0]
        version = self._jdk.version if self._jdk else ""
        if "." not in module:  # Java 8 has no modules.
            return Library("jdk", version, (root,), True)
        return Library(module, version, (f"{root}/{module}",), True)

    def libraries(self) -> Sequence[Library]:
        jdk = self._standard.archives.values()
        modules = {f"{each.unpacked}/{f.partition('/')[0]}" for each in jdk for f in each.folders}
        found = list(filter(None, map(self.library_of, sorted(modules))))
        found += [_library(*each) for jars in self._all_jars() for each in jars.artifacts.items()]
        return list(dict.fromkeys(found))

    def library_named(self, name: str) -> Library | None:
        """By its coordinates, its artifact's or its module's name, or by one of its packages."""
        for each in self.libraries():
            if name in (each.name, each.name.partition(":")[2], f"{each.name}:{each.version}"):
                return each
        if name in ("java", "jdk"):
            return self.library_of(f"{PACKAGE}/java.lang")
        for project in self._projects.folders or [""]:
            folders = self._folders(name, project)
            if folders and (owner := self.library_of(_path_of(folders[0]))):
                return owner._replace(places=tuple(map(_path_of, folders)))
        return None

    def sources(self, library: Library) -> list[str]:
        found = []
        for place in library.places:
            if archive := self._archive(self.disk.unpacked_root(place)):
                folders = [Folder(archive, inner) for inner in archive.folders if inner]
                found += [p for f in folders if is_within(place, _path_of(f)) for p in f.sources()]
        return sorted(found)

    def environments(self) -> Sequence[str]:
        jdk = self._jdk
        found = [f"{jdk.sources.path} (JDK {jdk.version})"] if jdk and jdk.sources else []
        jars = {archive.path for each in self._all_jars() for archive in each.archives.values()}
        for top in (*self._repositories.maven, *self._repositories.gradle) if jars else ():
            if count := sum(is_within(top, jar) for jar in jars):
                found.append(f"{top} ({count} source {'jar' if count == 1 else 'jars'})")
        return found

    def advice(self) -> str:
        for jars in self._standard, *self._all_jars():
            jars.has("")  # So that the damaged ones are named.
        return "; ".join([*self._advice_on_jdk(), *self._advice_on_jars()])

    def package_of(self, specifier: str) -> str:
        if specifier.startswith("java."):
            return "" if self._standard.archives else "the JDK's src.zip"
        folder = specifier.replace(".", "/")
        for each in (each for jars in self._all_jars() for each in jars.lacking):
            binary = self._repositories.binary(each.coordinates, each.classifier)
            if binary is not None and folder in binary.folders:
                return f"the source jar of {each.coordinates}"
        return specifier

    def standard(self, name: str) -> Sequence[str]:
        return [f"{PACKAGE}/java.lang"] if self._standard.file("java.lang", name) else []

    def home_of(self, name: str) -> Sequence[str]:
        return [f"{PACKAGE}/{home}" for home in _HOMES if self._standard.file(home, name)][:1]

    def readings(self, qualified: str) -> Iterator[tuple[str, Sequence[str]]]:
        names = qualified.split(".")
        for project in (self._projects.folders or [""]) if names[1:] else ():
            for count in range(len(names) - 1, 0, -1):
                if package := self._package(".".join(names[:count]), project):
                    yield package, names[count:]
        yield from ((package, names) for package in self.standard(names[0]) if names[1:])

    # Class paths

    @cached_property
    def _projects(self) -> Projects:
        return Projects(self.tree)

    @cached_property
    def _repositories(self) -> Repositories:
        return Repositories(self.disk)

    @cached_property
    def _class_paths(self) -> ClassPaths:
        version = self._jdk.version if self._jdk else ""
        return ClassPaths(self.tree, self.disk, self._repositories, version)

    @cached_property
    def _jdk(self) -> Jdk | None:
        top = next(iter(self._projects.folders), "")
        paths = [join(top, name) for name in BUILD_FILES]
        text = "".join(self.tree.text(path) for path in paths if path in self.tree.paths)
        return find_jdk(
            self.disk, release_of(poms.stated_release(text) or gradle.stated_release(text))
        )

    @cached_property
    def _standard(self) -> SourceSet:
        return SourceSet([self._jdk.sources] if self._jdk and self._jdk.sources else [], {})

    def _jars(self, project: str) -> _Jars:
        if project not in self._of_project:
            artifacts = self._class_paths.of(project) if project in self._projects.folders else []
            self._of_project.setdefault(
                project, _Jars(artifacts, self._repositories, self._listings)
            )
        return self._of_project[project]

    def _all_jars(self) -> Iterator[_Jars]:
        return map(self._jars, self._projects.folders)

    def _owner(self, root: str) -> str | None:
        if root not in self._owners:
            self._owners[root] = next(self._having(root), None)
        return self._owners[root]

    def _having(self, root: str) -> Iterator[str]:
        return (each for each in self._projects.folders if root in self._jars(each).archives)

    def _archive(self, root: str) -> Archive | None:
        project = None if self.is_standard(root) else self._owner(root)
        return (self._standard if project is None else self._jars(project)).archives.get(root)

    def _projects_of(self, importer: str, package: str) -> Iterable[str | None]:
        """What a jar imports, the first project that has the jar may have left out."""
        if not is_library(importer):
            return [self._projects.of(importer)]
        root = self.disk.unpacked_root(importer)
        if self.is_standard(root) or _is_reserved(package):
            return [None]
        return self._having(root)

    def _sets(self, package: str, project: str | None) -> Iterator[SourceSet]:
        yield self._standard
        if project is not None and not _is_reserved(package):
            yield self._jars(project)

    def _folders(self, package: str, project: str | None) -> list[Folder]:
        """Those of the JDK or, where it has none, of the jars."""
        return next(
            filter(None, (each.folders(package) for each in self._sets(package, project))), []
        )

    def _package(self, package: str, project: str | None) -> str | None:
        is_there = not package or any(each.has(package) for each in self._sets(package, project))
        return _name_of(package, project) if is_there else None

    # Advice

    def _advice_on_jdk(self) -> Iterator[str]:
        if self._jdk is None:
            yield "set JAVA_HOME to a JDK"
        elif self._jdk.sources is None:
            yield (
                f"the JDK in {self._jdk.home} has no src.zip: install its sources (on Debian,"
                f" openjdk-{self._jdk.release}-source), or set JAVA_HOME to one that has them"
            )

    def _advice_on_jars(self) -> Iterator[str]:
        every = list(self._all_jars())
        for place in self.disk.named:
            if not self.disk.is_folder(place):
                yield f"{place} is no folder: mend the setting that names it"
        for path, cause in sorted(self._class_paths.poms.problems.items())[:_MOST_NAMED]:
            yield f"mend the pom {path} ({cause})"
        lacking = list(dict.fromkeys(each for jars in every for each in jars.lacking))
        binaries = {each: self._repositories.binary(*each[:2]) for each in lacking}
        compiled = [each for each, binary in binaries.items() if binary and _has_code(binary)]
        is_maven = any(join(each, "pom.xml") in self.tree.paths for each in self._projects.folders)
        if absent := [each for each, binary in binaries.items() if binary is None]:
            yield f"build the project to download {_some(absent)}"
        if compiled:
            how = (
                "run `mvn dependency:resolve -Dclassifier=sources`"
                if is_maven
                else "apply Gradle's `eclipse` plug-in and run `gradle eclipseClasspath`"
            )
            yield f"{how} to get the sources of {_some(compiled)}"
        guessed = [each for jars in every for each in jars.artifacts.values() if each.is_guess]
        if guessed:
            how = "state it" if is_maven else "state it, or lock the dependencies"
            yield f"the version is a guess for {_some(list(dict.fromkeys(guessed)))}: {how}"


def _is_reserved(package: str) -> bool:
    """No jar can add to these, so no build has to be read for them."""
    return package.partition(".")[0] == "java"


def _name_of(package: str, project: str | None) -> str:
    is_shared = project is None or _is_reserved(package)
    return f"{PACKAGE}/{package}" if is_shared else f"{PACKAGE}/{package}@{project}"


def _taken_apart(module: str) -> tuple[str, str | None]:
    package, at, project = module.removeprefix(PACKAGE).removeprefix("/").partition("@")
    return package, project if at else None


def _has_code(binary: Archive) -> bool:
    """A starter has none, and so no sources."""
    return any(each and not each.startswith("META-INF") for each in binary.folders)


def _path_of(folder: Folder) -> str:
    return f"{folder.archive.unpacked}/{folder.inner}"


def _library(root: str, artifact: Artifact) -> Library:
    group, name, version = artifact.coordinates
    return Library(
        f"{group}:{name}", f"{version} (guessed)" if artifact.is_guess else version, (root,)
    )


def _some(artifacts: Sequence[Artifact]) -> str:
    return some([str(each.coordinates).rstrip(":") for each in artifacts], _MOST_NAMED)
