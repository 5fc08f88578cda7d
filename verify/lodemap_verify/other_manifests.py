"""Find the projects of Gradle, CMake, RSpec and PHPUnit. Nothing is run.

Their manifests are often there for something else: a Gemfile for the documentation, a
CMakeLists.txt for a Python extension. So a manifest alone does not make a project.
"""

import posixpath
import re
from collections.abc import Collection, Iterator, Sequence

from lodemap_verify.projects import Kind, Project, Read, above

KINDS: tuple[Kind, ...] = "gradle", "cmake", "ruby", "php"
PHPUNIT_SETTINGS = "phpunit.xml", "phpunit.dist.xml", "phpunit.xml.dist"

_GRADLE_SETTINGS = "settings.gradle", "settings.gradle.kts"
_GRADLE_SCRIPTS = "build.gradle", "build.gradle.kts"
_NAMES = frozenset((*_GRADLE_SETTINGS, *_GRADLE_SCRIPTS, *PHPUNIT_SETTINGS)) | {
    "CMakeLists.txt",
    "Gemfile",
    "gems.rb",
    ".rspec",
    "composer.json",
}
_BORROWED = re.compile(r"(?i)(^|/)(vendor|third[_-]?party|3rdparty|extern(al)?|_?deps|buildSrc)/")
_GRADLE_TEST = re.compile(r"(^|/)src/(test|(?!android)\w+Test)/.*\.(java|kt|groovy|scala)$")
_CMAKE_PROJECT = re.compile(r"(?im)^\s*project\s*\(")
_CMAKE_TESTING = re.compile(r"(?im)^\s*(enable_testing\s*\(|include\s*\(\s*CTest\s*\))")
_PHPUNIT = re.compile(r'"(phpunit/phpunit|symfony/phpunit-bridge)"\s*:')


def found(paths: Collection[str], read: Read) -> list[Project]:
    """Each that might be one. `paths` leave out samples."""
    manifests = sorted(
        path for path in paths if posixpath.basename(path) in _NAMES and not _BORROWED.search(path)
    )

    def named(*names: str) -> dict[str, str]:
        """For each folder, the first of some names that it has."""
        listed = (p for name in reversed(names) for p in manifests if posixpath.basename(p) == name)
        return {posixpath.dirname(path): path for path in listed}

    return [
        *_gradle(named(*_GRADLE_SETTINGS), named(*_GRADLE_SCRIPTS), paths),
        *_cmake(named("CMakeLists.txt"), paths, read),
        *_rspec(named("Gemfile", "gems.rb", ".rspec"), paths),
        *_phpunit(named(*PHPUNIT_SETTINGS), named("composer.json"), read),
    ]


def standing_alone(candidates: Sequence[Project], others: Sequence[Project]) -> list[Project]:
    """One with no tests is a part of the project around it. Beside a POM, Maven is used."""
    poms = {project.folder for project in others if project.kind == "maven"}
    tested = [project for project in candidates if project.has_tests]

    def is_part(project: Project) -> bool:
        around = [*others, *tested, *(c for c in candidates if c.folder != project.folder)]
        return not project.has_tests and any(other.holds(project.folder) for other in around)

    return [p for p in candidates if not ((p.kind == "gradle" and p.folder in poms) or is_part(p))]


def _nearest(path: str, folders: Collection[str]) -> str | None:
    return next((folder for folder in above(posixpath.dirname(path)) if folder in folders), None)


def _is_topmost(folder: str, folders: Collection[str]) -> bool:
    return not any(outer in folders for outer in above(folder)[1:])


def _gradle(
    settings: dict[str, str], scripts: dict[str, str], paths: Collection[str]
) -> Iterator[Project]:
    """A build is one project, however many it includes, as one command tests them all."""
    every = scripts | settings
    tops = {f: path for f, path in every.items() if f in settings or _is_topmost(f, every)}
    tests = (p for p in paths if "est/" in p and _GRADLE_TEST.search(p)) if tops else ()
    tested = {_nearest(path, tops) for path in tests}
    for folder, manifest in tops.items():
        yield Project(folder, "gradle", manifest, has_tests=folder in tested)


def _cmake(lists: dict[str, str], paths: Collection[str], read: Read) -> Iterator[Project]:
    tops = {folder for folder, path in lists.items() if _CMAKE_PROJECT.search(read(path))}
    for folder in sorted(f for f in tops if _is_topmost(f, tops)):
        project = Project(folder, "cmake")
        scripts = (
            p for p in paths if p.endswith(("CMakeLists.txt", ".cmake")) and project.holds(p)
        )
        has_tests = any(_CMAKE_TESTING.search(read(p)) for p in scripts if not _BORROWED.search(p))
        yield Project(folder, "cmake", lists[folder], has_tests=has_tests)


def _rspec(manifests: dict[str, str], paths: Collection[str]) -> Iterator[Project]:
    """With no Gemfile or `.rspec` above its specs, RSpec runs in the folder that has `spec`."""
    specs = [path for path in paths if path.endswith("_spec.rb") and not _BORROWED.search(path)]
    tested = set()
    for path in specs:
        before, mark, _ = f"/{path}".partition("/spec/")
        if (folder := _nearest(path, manifests)) is not None or mark:
            tested.add(before[1:] if folder is None else folder)
    for folder in sorted(tested):
        yield Project(folder, "ruby", manifests.get(folder, ""), has_tests=True)


def _phpunit(settings: dict[str, str], packages: dict[str, str], read: Read) -> Iterator[Project]:
    """Pest has PHPUnit's settings, and tests that PHPUnit refuses to run."""
    users = {folder: path for folder, path in packages.items() if _PHPUNIT.search(read(path))}
    tops = {f: path for f, path in users.items() if f in settings or _is_topmost(f, settings)}
    for folder, path in settings.items():
        package = _nearest(path, packages)
        if package is None or folder == package:
            tops.setdefault(folder, packages.get(folder, path))
        elif package not in settings:  # They lie in a folder of it, such as `tests`.
            tops.setdefault(package, packages[package])
    for folder, manifest in sorted(tops.items()):
        if '"pestphp/pest"' not in read(manifest):
            yield Project(folder, "php", manifest, has_tests=True)
