"""The C# oracle: serves RoslynIndex.cs's view of the current folder over LSP.

DOTNET_ROOT must name the folder that holds `dotnet`. The program is built with the SDK's own
compiler and against its own copy of Roslyn, so nothing is downloaded.
With `--list`, it prints the declarations as rows for audit.py instead.
"""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from bench.navigation.oracles.javac_server import Index, serve


def build(folder: Path) -> list[str]:
    """Compile the indexer into a folder, and return the command that runs it."""
    root = Path(os.environ["DOTNET_ROOT"])
    dotnet, program = str(root / "dotnet"), folder / "RoslynIndex.dll"
    roslyn = max(root.glob("sdk/*/Roslyn/bincore"))
    framework = max(root.glob("packs/Microsoft.NETCore.App.Ref/*/ref/*"))
    libraries = [roslyn / f"Microsoft.CodeAnalysis{part}.dll" for part in ("", ".CSharp")]
    for library in libraries:
        shutil.copy(library, folder)
    references = [f"-r:{path}" for path in (*libraries, *framework.glob("*.dll"))]
    source = Path(__file__).with_name("RoslynIndex.cs")
    compiler = [dotnet, str(roslyn / "csc.dll"), "-nologo", f"-out:{program}", *references]
    subprocess.run([*compiler, str(source)], stdout=2, check=True)
    runtime = {"name": "Microsoft.NETCore.App", "version": framework.parents[1].name}
    config = json.dumps({"runtimeOptions": {"framework": runtime}})
    program.with_suffix(".runtimeconfig.json").write_text(config)
    return [dotnet, str(program), str(framework)]


def print_declarations(command: list[str]) -> None:
    for record, _, *rest in map(json.loads, subprocess.check_output(command).splitlines()):
        if record == "def" and rest[4] != "LOCAL":
            print(Path(rest[0]), rest[1] + 1, rest[3], sep="\t")


if __name__ == "__main__":
    os.environ.update(DOTNET_SYSTEM_GLOBALIZATION_INVARIANT="1", DOTNET_CLI_TELEMETRY_OPTOUT="1")
    with tempfile.TemporaryDirectory() as scratch:
        command = build(Path(scratch))
        if sys.argv[1:] == ["--list"]:
            print_declarations(command)
        else:
            serve(Index(command))
