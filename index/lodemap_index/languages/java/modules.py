"""The workspace's packages, as each of its projects sees them.

Libraries may add to a package of ours, and projects may have different libraries. So a package's
name also says which project is looking: `org.shop@web`.
"""

import posixpath
from collections.abc import Collection
from functools import cached_property

from lodemap_index.languages.java.gradle import SCRIPTS
from lodemap_index.languages.spec import PACKAGE, PRELUDE, FileTree, Missing
from lodemap_index.lowering.manifests import upwards
from lodemap_index.lowering.packages import Packages

MANIFESTS = (
    r"pom\.xml|maven\.config|gradle\.properties|[^/]*\.(?:gradle(?:\.kts)?|versions\.toml|lockfile)"
)
BUILD_FILES = ("pom.xml", *SCRIPTS)


class Projects:
    """The folders that have a build file."""

    def __init__(self, tree: FileTree) -> None:
        builds = [path for path in tree.paths if path.endswith(BUILD_FILES)]
        homes = {posixpath.dirname(p) for p in builds if posixpath.basename(p) in BUILD_FILES}
        self.folders = dict.fromkeys(sorted(homes))

    def of(self, path: str) -> str:
        return next((up for up in upwards(posixpath.dirname(path)) if up in self.folders), "")


class JavaPackages(Packages):
    @cached_property
    def _projects(self) -> Projects:
        return Projects(self.tree)

    def find(self, importer: str, specifier: str) -> str | Missing:
        found = super().find(importer, specifier)
        if isinstance(found, Missing):
            return PRELUDE if specifier.startswith("java.") else found
        return f"{found}@{self._projects.of(importer)}"

    def child(self, module: str, name: str) -> str | None:
        package, _, project = module.partition("@")
        found = super().child(package, name) if module.startswith(PACKAGE) else None
        return found and f"{found}@{project}"

    def parts(self, package: str) -> tuple[str, Collection[str]]:
        return super().parts(package.partition("@")[0])
