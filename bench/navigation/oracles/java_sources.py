"""Unpack libraries' sources for the Java oracle, which sees only their class files."""

from __future__ import annotations

import os
from pathlib import Path
from zipfile import ZipFile

from bench.common.lsp_client import Site
from bench.navigation.environments import jdk_sources
from bench.navigation.lexer import LANGUAGES, words


class Sources:
    """The JDK's src.zip, and the sources jars that lie beside a classpath's jars."""

    def __init__(self, classpath: str, scratch: Path) -> None:
        self._entries: dict[str, tuple[ZipFile, str, Path]] = {}
        self._words: dict[str, dict[str, Site]] = {}
        jdk = ZipFile(jdk_sources())
        for entry in jdk.namelist():
            self._entries[entry.partition("/")[2]] = jdk, entry, scratch / "from-jdk"
        for jar in classpath.split(os.pathsep):
            if (path := Path(f"{jar.removesuffix('.jar')}-sources.jar")).is_file():
                archive = ZipFile(path)
                for entry in archive.namelist():
                    self._entries.setdefault(entry, (archive, entry, scratch / "from-jars"))

    def find(self, file: str, name: str) -> Site | None:
        """A word's first place in a file's code: only the word and the file are judged."""
        if file not in self._entries:
            return None
        if file not in self._words:
            archive, entry, folder = self._entries[file]
            path = Path(archive.extract(entry, folder))
            found = words(path.as_uri(), path.read_text(errors="replace"), LANGUAGES["java"])
            self._words[file] = {w.text: w.site for w in reversed([*found]) if w.within == "code"}
        return self._words[file].get(name)
