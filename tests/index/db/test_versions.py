"""A cached result's version changes with each module that has a part in making it."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from lodemap_index.db import cache_versions
from lodemap_index.languages.registry import LANGUAGES

LOADED = """
import importlib, json, sys
for name in sys.argv[1:]:
    importlib.import_module(name)
print(json.dumps([m.__file__ for n, m in sys.modules.items() if n.startswith(("lodemap_index.", "lodemap_base."))]))
"""


def loaded_by(*modules):
    """By Python's own account, in a process that has imported nothing else."""
    found = json.loads(subprocess.check_output([sys.executable, "-c", LOADED, *modules]))
    return {Path(path) for path in found if Path(path).read_text().count("\n") > 1}


@pytest.fixture
def hashed_for(monkeypatch):
    def hashed_for(make_version):
        read, source = set(), cache_versions._source
        monkeypatch.setattr(cache_versions, "_source", lambda path: read.add(path) or source(path))
        cache_versions._digest.cache_clear(), cache_versions.extractor_version.cache_clear()
        make_version()
        return read

    return hashed_for


@pytest.mark.parametrize(
    ("make_version", "module"),
    [
        (cache_versions.scanner_version, "files.scanner"),
        (cache_versions.chunker_version, "search.chunks"),
        (cache_versions.lens_version, "architecture.overview"),
    ],
)
def test_a_version_covers_all_that_its_maker_loads(hashed_for, make_version, module):
    assert loaded_by(f"lodemap_index.{module}") - hashed_for(make_version) == set()


def test_the_extractors_versions_cover_all_that_a_worker_loads(hashed_for):
    lowerings = [f"{language.package}.lowering" for language in LANGUAGES]
    dialects = [next(iter(language.dialects)) for language in LANGUAGES]
    hashed = hashed_for(lambda: list(map(cache_versions.extractor_version, dialects)))
    assert loaded_by("lodemap_index.syntax.parsing", *lowerings) - hashed == set()
    borrowed = cache_versions._PACKAGE / "lowering/closures.py"
    assert borrowed in hashed_for(lambda: cache_versions.extractor_version("swift"))
