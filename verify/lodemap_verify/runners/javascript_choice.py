"""Which runner a Node project uses, judged by its files alone."""

import posixpath
import re
from collections.abc import Sequence

from lodemap_verify.manifests import Read
from lodemap_verify.projects import Project, above
from lodemap_verify.runners import javascript

RUNNERS = javascript.VITEST, javascript.JEST, javascript.NODE

_IMPORTED = {"vitest": "vitest", "@jest/globals": "jest", "node:test": "node"}
_SAMPLED = 200


def chosen(project: Project, test_files: Sequence[str], read: Read) -> str:
    """By the `test` script, then by what tests import, then by what is installed above them."""
    manifests = [read(posixpath.join(f, "package.json")) for f in above(project.folder)]
    script = r'"test"\s*:\s*"[^"]*?\b(?:(vitest|jest)\b|node [^"]*--test\b)'
    if found := re.search(script, manifests[0]):
        return found[1] or "node"
    for path in test_files[:_SAMPLED]:
        if found := re.search(r"""["'](vitest|@jest/globals|node:test)["']""", read(path)):
            return _IMPORTED[found[1]]
    for manifest in manifests:
        if found := re.search(r'"(vitest|jest)"\s*:', manifest):
            return found[1]
    return ""
