"""Small extensions that tests build from `extensions/`, and install beside lodemap's."""

import json
import os
import subprocess
import zipfile
from pathlib import Path

from tests.support.processes import wait_until


def build(name, folder, **more):
    manifest = {
        "name": name,
        "publisher": "test",
        "version": "1.0.0",
        "engines": {"vscode": "^1.101.0"},
        "main": "main.js",
        "activationEvents": ["onStartupFinished"],
    }
    with zipfile.ZipFile(folder / f"{name}.vsix", "w") as vsix:
        vsix.writestr("extension/package.json", json.dumps(manifest | more))
        vsix.write(Path(__file__).with_name("extensions") / f"{name}.js", "extension/main.js")
    return folder / f"{name}.vsix"


def install(folder, *vsixes):
    places = ["--user-data-dir", folder / "data", "--extensions-dir", folder / "extensions"]
    wanted = [word for vsix in vsixes for word in ("--install-extension", vsix)]
    env = os.environ | {"EXTENSIONS_GALLERY": "{}"}
    subprocess.run(["code-server", *places, *wanted], env=env, check=True)


class Driver:
    """Runs JavaScript in the extension host, with the names that `extensions/driver.js` gives."""

    def __init__(self, folder):
        self._folder = folder
        self.vsix = build("driver", folder, mailbox=str(folder))

    def run(self, code, meanwhile=lambda: None):
        draft, answered = self._folder / "code", self._folder / "answered"
        draft.write_text(code, "utf-8")
        draft.rename(self._folder / "asked")
        meanwhile()
        wait_until(answered.exists, 120)
        reply = json.loads(answered.read_text("utf-8"))
        answered.unlink()
        assert "error" not in reply, reply["error"]
        return reply.get("result")

    def ask(self, provider, path, *more, shown="place"):
        """`shown` is a function that makes text of each thing that is found."""
        arguments = json.dumps([provider, path, *more])
        return sorted(self.run(f"return (await ask(...{arguments})).map({shown})"))
