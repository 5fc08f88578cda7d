import contextlib
import os
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
from anyio.from_thread import start_blocking_portal

from tests.support import processes
from tests.support.agent import Agent
from tests.support.editor import Editor
from tests.support.project import Project

CACHE = Path(__file__).parents[1] / ".cache/huggingface"


@contextlib.contextmanager
def scratch_homes(folder):
    """Nothing of the user's is read or written, and no process outlives the block."""
    (folder / "user").mkdir()
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(("LODEMAP_", "GIT_", "XDG_", "CLAUDE_")) or name.endswith("_COLOR"):
                patch.delenv(name)
        for name in "VIRTUAL_ENV", "CONDA_PREFIX", "UV_PROJECT_ENVIRONMENT":
            patch.delenv(name, raising=False)
        # Without bytecode, each process that a test starts would compile the SDKs again.
        patch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
        patch.setenv("HOME", str(folder / "user"))
        if sys.platform == "win32":
            patch.setenv("USERPROFILE", str(folder / "user"))
            patch.setenv("APPDATA", str(folder / "user/AppData/Roaming"))
            patch.setenv("LOCALAPPDATA", str(folder / "user/AppData/Local"))
        patch.setenv("LODEMAP_HOME", str(folder / "home"))
        patch.setenv("LODEMAP_EMBEDDINGS", "off")
        patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        patch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
        try:
            yield folder / "home"
        finally:
            processes.end_all(folder)


@pytest.fixture
def home(tmp_path):
    with scratch_homes(tmp_path) as folder:
        yield folder


@pytest.fixture
def new_project(home, tmp_path):
    with contextlib.ExitStack() as stack:
        yield lambda name: stack.enter_context(contextlib.closing(Project(tmp_path / name)))


@pytest.fixture
def project(new_project):
    return new_project("project")


@pytest.fixture(scope="module")
def shared_projects(tmp_path_factory):
    """Projects by name, which a module's cases share, so that each needs no parser of its own."""
    folder, known = tmp_path_factory.mktemp("shared"), {}
    with scratch_homes(folder), contextlib.ExitStack() as stack:

        def named(name):
            if name not in known:
                known[name] = stack.enter_context(contextlib.closing(Project(folder / name)))
            return known[name]

        yield named


@pytest.fixture(scope="session")
def portal():
    with start_blocking_portal() as portal:
        yield portal


@pytest.fixture
def editor_on(home, portal):
    with contextlib.ExitStack() as stack:
        yield lambda *roots, **options: stack.enter_context(Editor(portal, *roots, **options))


@pytest.fixture
def agent_in(home, portal):
    with contextlib.ExitStack() as stack:
        yield lambda cwd, *flags, **options: stack.enter_context(
            Agent(portal, cwd, *flags, **options)
        )


@pytest.fixture(scope="session")
def model_folder():
    script = "from lodemap_index.search.embedding_model import locate; print(locate('').tokenizer)"
    env = os.environ | {"HF_HUB_CACHE": str(CACHE)}
    done = subprocess.run([sys.executable, "-c", script], env=env, capture_output=True, text=True)
    if done.returncode:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            f"the model cannot be fetched: {done.stderr[-300:]}"
        )
    return Path(done.stdout.strip()).parent


@pytest.fixture
def embeddings_on(home, monkeypatch):
    monkeypatch.delenv("LODEMAP_EMBEDDINGS")
    monkeypatch.setenv("HF_HUB_CACHE", str(CACHE))
