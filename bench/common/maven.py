"""Run Maven's dependency plugin."""

from __future__ import annotations

import subprocess
import tempfile
from pathlib import Path

PLUGIN = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1"
# A pom may name repositories of its own. A mirror in the user's settings still comes first.
ONLY_CENTRAL = """<settings><mirrors><mirror>
<id>central</id><mirrorOf>*</mirrorOf><url>https://repo.maven.apache.org/maven2</url>
</mirror></mirrors></settings>"""


def dependency(goal: str, folder: Path, *options: str) -> None:
    """Run one of the plugin's goals in `folder`."""
    with tempfile.TemporaryDirectory() as scratch:
        settings = Path(scratch, "settings.xml")
        settings.write_text(ONLY_CENTRAL)
        command = ["mvn", "-B", "-q", "-gs", str(settings), f"{PLUGIN}:{goal}", *options]
        done = subprocess.run(
            command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, check=False
        )
    if done.returncode:
        raise RuntimeError(f"mvn dependency:{goal}:\n{(done.stdout + done.stderr).decode()}")


def classpath(project: Path) -> str:
    """The jars that a project's pom asks for, downloading any that are missing."""
    with tempfile.TemporaryDirectory() as scratch:
        listing = Path(scratch, "classpath")
        options = f"-Dmdep.outputFile={listing}", "-DincludeScope=compile"
        dependency("build-classpath", project, *options)
        return listing.read_text().strip()
