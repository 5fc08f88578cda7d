"""Write the plug-ins, the marketplaces and server.json, from what `lodemap setup` installs.

Run `python plugins/generate.py` after a change to the guide, the hooks, the languages or the
version. A test fails until you have.
"""

import json
from pathlib import Path
from typing import Any

from lodemap_server import __version__
from lodemap_server.client.setup import entries, guide
from lodemap_server.client.setup.hosts import Hooks, Servers, hosts

CHECKOUT = Path(__file__).resolve().parents[1]

_AUTHOR = {"name": "The lodemap contributors"}
_SUMMARY = "One warm code index: navigation, search, edits by symbol, test selection and notes."
_NEEDS = "Needs the lodemap command on PATH."
_PLUGINS = {
    "lodemap": f"{_SUMMARY} {_NEEDS}",
    "lodemap-lsp": "lodemap as the language server for each language that it reads. It may displace"
    f" another language server's plug-in. {_NEEDS}",
}
_SKILL = """---
name: lodemap
description: Find, read, change and test code through lodemap's index. Use it before grep or a whole-file read, to find a definition or its uses, to rename or move code, or to choose which tests to run.
---

"""  # noqa: E501


def files() -> dict[str, str]:
    documents = {
        ".claude-plugin/marketplace.json": _claude_marketplace(),
        ".agents/plugins/marketplace.json": _codex_marketplace(),
        "plugins/lodemap/.claude-plugin/plugin.json": _manifest("lodemap")
        | {"mcpServers": "./claude-code/mcp.json", "hooks": "./claude-code/hooks.json"},
        "plugins/lodemap/claude-code/mcp.json": _servers("claude-code"),
        "plugins/lodemap/claude-code/hooks.json": _claude_hooks(),
        "plugins/lodemap/.codex-plugin/plugin.json": _manifest("lodemap")
        | {"skills": "./skills/", "mcpServers": "./codex/mcp.json", "hooks": "./codex/hooks.json"},
        # Without a `cwd`, Codex starts the server in the project and not in the plug-in's copy.
        "plugins/lodemap/codex/mcp.json": _servers("codex"),
        "plugins/lodemap/codex/hooks.json": _entry("codex", Hooks),
        "plugins/lodemap-lsp/.claude-plugin/plugin.json": _manifest("lodemap-lsp"),
        "plugins/lodemap-lsp/.lsp.json": _language_server(),
        "server.json": _registry_entry(),
    }
    texts = {path: json.dumps(data, indent=2) + "\n" for path, data in documents.items()}
    return texts | {"plugins/lodemap/skills/lodemap/SKILL.md": _SKILL + guide.text()}


def _entry(name: str, kind: type) -> dict[str, Any]:
    """As in a project's files, which have to work on any machine too."""
    (host,) = (host for host in hosts("") if host.name == name)
    (shape,) = (place.shape for place in host.project if isinstance(place.shape, kind))
    return entries.with_entry({}, shape, entries.launch_for("project"))


def _servers(name: str) -> dict[str, Any]:
    (servers,) = _entry(name, Servers).values()
    return {"mcpServers": servers}


def _claude_hooks() -> dict[str, Any]:
    """Codex lets an entry replace a plug-in's server of its name, but Claude Code starts both."""
    hooks = _entry("claude-code", Hooks)
    (handler,) = hooks["hooks"]["SessionStart"][0]["hooks"]
    handler["command"] = handler["command"].replace(" hook", " hook --plugin claude-code")
    return hooks


def _manifest(name: str) -> dict[str, Any]:
    about = {"description": _PLUGINS[name], "author": _AUTHOR, "license": "MIT"}
    return {"name": name, "version": __version__, **about}


def _claude_marketplace() -> dict[str, Any]:
    plugins = [
        {"name": name, "source": f"./plugins/{name}", "description": description}
        for name, description in _PLUGINS.items()
    ]
    return {"name": "lodemap", "description": _SUMMARY, "owner": _AUTHOR, "plugins": plugins}


def _codex_marketplace() -> dict[str, Any]:
    plugin = {
        "name": "lodemap",
        "source": {"source": "local", "path": "./plugins/lodemap"},
        "policy": {"installation": "AVAILABLE", "authentication": "ON_INSTALL"},
        "category": "Developer Tools",
    }
    return {"name": "lodemap", "interface": {"displayName": "lodemap"}, "plugins": [plugin]}


def _language_server() -> dict[str, Any]:
    """The JetBrains template has the protocol's name for each language, and a test of its own."""
    template = json.loads((CHECKOUT / "editors/jetbrains/template.json").read_text("utf-8"))
    languages = {
        pattern.removeprefix("*"): mapping["languageId"]
        for mapping in template["fileTypeMappings"]
        for pattern in mapping["fileType"]["patterns"]
        if pattern.startswith("*.")
    }
    return {"lodemap": {"command": "lodemap", "args": ["lsp"], "extensionToLanguage": languages}}


def _registry_entry() -> dict[str, Any]:
    """No package is named, since none is ours. Nobody can own a namespace under `invalid`."""
    status = "Not published. Install from the repository, and start `lodemap mcp` over stdio."
    return {
        "$schema": "https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json",
        "name": "invalid.unpublished/lodemap",
        "title": "lodemap",
        "description": _SUMMARY,
        "version": __version__,
        "_meta": {"io.modelcontextprotocol.registry/publisher-provided": {"status": status}},
    }


if __name__ == "__main__":
    for path, text in files().items():
        (CHECKOUT / path).parent.mkdir(parents=True, exist_ok=True)
        (CHECKOUT / path).write_text(text, "utf-8", newline="\n")
