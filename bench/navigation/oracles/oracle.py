"""Start a language's oracle, offline, in the current folder.

    python bench/navigation/oracles/oracle.py LANGUAGE [--installed]

Oracles need build files that a server under test is never given. This writes them into
the current folder, so run it only through make_gold or score_libraries, which use a copy.

`--installed` is for score_apps, whose applications have their own build files and dependencies.
It writes nothing in the folder.
"""

from __future__ import annotations

import json
import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path
from typing import Any

# It is started by its path, in a corpus's folder, from where `bench` cannot be imported.
CHECKOUT = str(Path(__file__).resolve().parents[3])
sys.path.append(CHECKOUT)

from bench.common import maven  # noqa: E402
from bench.common.corpus import cache_dir  # noqa: E402
from bench.common.lsp_client import frame, read_message  # noqa: E402

Launch = tuple[list[str], dict[str, Any]]  # The command and its initialization options.


def python() -> Launch:
    config = {"pythonVersion": "3.11", "pythonPlatform": "All", "extraPaths": ["src"]}
    Path("pyrightconfig.json").write_text(json.dumps(config))
    return ["pyright-langserver", "--stdio"], {}


def installed_python() -> Launch:
    """Pyright asks the first interpreter on PATH where its packages are."""
    os.environ["PATH"] = f"{Path('.venv/bin').absolute()}{os.pathsep}{os.environ['PATH']}"
    return ["pyright-langserver", "--stdio"], {}


def typescript() -> Launch:
    options = {"strict": True, "target": "esnext", "moduleResolution": "node", "types": []}
    Path("tsconfig.json").write_text(json.dumps({"compilerOptions": options}))
    return installed_typescript()


def installed_typescript() -> Launch:
    settings = {"disableAutomaticTypingAcquisition": True, "tsserver": {"useSyntaxServer": "never"}}
    return ["typescript-language-server", "--stdio"], settings


def go() -> Launch:
    module = re.findall(r"^module .*", Path("go.mod").read_text(), re.MULTILINE)[0]
    Path("go.mod").write_text(f"{module}\n\ngo 1.21\n")
    return installed_go()


def installed_go() -> Launch:
    os.environ.update(GOPROXY="off", GOTELEMETRY="off", GOTOOLCHAIN="local", GOSUMDB="off")
    return ["gopls"], {"diagnosticsTrigger": "Save", "staticcheck": False}


def c() -> Launch:
    return _clangd("clang", (".c",))


def cpp() -> Launch:
    return _clangd("clang++", (".cc", ".cpp"))


def _clangd(compiler: str, suffixes: tuple[str, ...]) -> Launch:
    """CXXFLAGS gives what a project's build would add, such as `-DPLATFORM_POSIX`."""
    here, flags = Path.cwd(), os.environ.get("CXXFLAGS", "").split()
    includes = [f"-I{folder}" for folder in (here, here / "src", here / "include")]
    commands = [
        {
            "directory": str(here),
            "file": str(path),
            "arguments": [compiler, *flags, *includes, "-ferror-limit=0", "-c", str(path)],
        }
        for path in sorted(here.rglob("*"))
        if path.suffix in suffixes
    ]
    Path("compile_commands.json").write_text(json.dumps(commands))
    return [
        "clangd",
        "--background-index-priority=normal",
        "--limit-references=0",
        "--clang-tidy=false",
    ], {}


def rust() -> Launch:
    """Describe the crates without cargo; RUST_SRC_PATH must name rust-src's `library` folder."""
    os.environ.update(CARGO_NET_OFFLINE="true", RUSTUP_AUTO_INSTALL="0")
    library, names = os.environ["RUST_SRC_PATH"], ["core", "alloc", "std"]
    standard = [
        {
            "display_name": name,
            "root_module": f"{library}/{name}/src/lib.rs",
            "edition": "2024",
            "deps": [{"crate": i, "name": dep} for i, dep in enumerate(names[:index])],
        }
        for index, name in enumerate(names)
    ]
    sources = "".join(path.read_text() for path in Path().rglob("*.rs"))
    features = sorted(set(re.findall(r'feature = "[\w-]+"', sources)))
    crate = {
        "root_module": "src/lib.rs",
        "edition": tomllib.loads(Path("Cargo.toml").read_text())["package"].get("edition", "2015"),
        "deps": [],
        "cfg": ["test", *(feature.replace(" ", "") for feature in features)],
    }
    project = {"sysroot_src": library, "sysroot_project": {"crates": standard}, "crates": [crate]}
    Path("rust-project.json").write_text(json.dumps(project))
    return ["rust-analyzer"], {"checkOnSave": False, "procMacro": {"enable": False}}


def installed_rust() -> Launch:
    """Build scripts and procedural macros are run, as they are in an editor."""
    os.environ.update(CARGO_NET_OFFLINE="true", RUSTUP_AUTO_INSTALL="0")
    os.environ["CARGO_TARGET_DIR"] = str(cache_dir() / "cargo-target")
    return ["rust-analyzer"], {"checkOnSave": False, "cachePriming": {"enable": False}}


def _our_server(module: str, *arguments: str) -> Launch:
    os.environ["PYTHONPATH"] = CHECKOUT
    return [sys.executable, "-P", "-m", f"bench.navigation.oracles.{module}", *arguments], {}


def java() -> Launch:
    return _our_server("javac_server")


def installed_java() -> Launch:
    return _our_server("javac_server", maven.classpath(Path.cwd()))


def csharp() -> Launch:
    return _our_server("roslyn_server")


def main() -> None:
    oracles = {f.__name__: f for f in (python, typescript, go, c, cpp, rust, java, csharp)}
    if sys.argv[2:] == ["--installed"]:
        ready = installed_python, installed_typescript, installed_go, installed_rust, installed_java
        oracles = {f.__name__.removeprefix("installed_"): f for f in ready}
        del sys.argv[2]
    if len(sys.argv) != 2 or sys.argv[1] not in oracles:
        sys.exit(__doc__)
    initialize = read_message(sys.stdin.buffer)
    if not initialize or initialize["params"]["rootUri"] != Path.cwd().as_uri():
        sys.exit(__doc__)
    command, initialize["params"]["initializationOptions"] = oracles[sys.argv[1]]()
    with subprocess.Popen(command, stdin=subprocess.PIPE) as server:
        os.close(sys.stdout.fileno())  # The client then sees the oracle's exit at once.
        assert server.stdin
        message: dict[str, Any] | None = initialize
        while message:
            server.stdin.write(frame(message))
            server.stdin.flush()
            message = read_message(sys.stdin.buffer)


if __name__ == "__main__":
    main()
