"""Each host: how to tell that it is installed, which files it reads, and in what shape."""

import glob
import os
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from lodemap_server.client.setup.variables import FORWARDED

Scope = Literal["user", "project"]

NAMES = (
    "claude-code",
    "codex",
    "cursor",
    "windsurf",
    "cline",
    "opencode",
    "zed",
    "vscode",
    "copilot",
    "claude-desktop",
    "gemini",
)
GUIDE_FILES = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")

_EDITORS = ("Code", "Code - Insiders", "VSCodium")
_CLINE_IN_EDITOR = "User/globalStorage/saoudrizwan.claude-dev"
_OUR_RECORDED_TOOLS = "mcp__(.*_)?lodemap__(brief|finish|edit|check)"
_STDIO = {"type": "stdio"}


@dataclass(frozen=True)
class Servers:
    """The shape of a list of MCP servers."""

    key: str = "mcpServers"
    fields: Mapping[str, Any] = field(default_factory=dict)
    """What an entry holds besides its command."""
    flags: tuple[str, ...] = ()
    joins_arguments: bool = False
    environment_key: str = "env"
    may_be_bare: bool = False
    """Whether the entries can also stand at the top of the file."""
    forwarded: tuple[str, ...] = ()
    """The variables for `env_vars`, where the host passes on only those that are named."""


@dataclass(frozen=True)
class Hooks:
    """The shape of a list of hooks: each event with the tools that it is about."""

    events: Mapping[str, str]
    is_grouped: bool = True
    former_matchers: tuple[str, ...] = ()
    """What earlier releases wrote. Any other matcher is the user's choice, and stays."""
    line_keys: tuple[str, ...] = ("command",)
    timeout: Mapping[str, int] = field(default_factory=lambda: {"timeout": 10})
    has_exec_form: bool = False
    """Whether a hook with `args` is started with no shell."""
    guarded_in: tuple[Scope, ...] = ("project",)
    """Where a hook must succeed even if lodemap is missing, as it may be for a colleague."""


class SettingsFile(NamedTuple):
    path: str
    shape: Servers | Hooks


class Host(NamedTuple):
    name: str
    signs: list[str]
    """Paths that exist once it has been run."""
    user: list[SettingsFile]
    project: list[SettingsFile]
    advice: str = ""
    """What is left for the user to do."""
    plugin_lists: tuple[str, ...] = ()
    """The files that switch its plug-ins on: the user's, then the project's, which override it."""

    @property
    def is_installed(self) -> bool:
        return any(map(os.path.exists, self.signs))

    def places(self, scope: Scope) -> list[SettingsFile]:
        files = self.user if scope == "user" else self.project
        return [file._replace(path=file.path.replace("/", os.sep)) for file in files]


def hosts(root: str) -> list[Host]:
    """The root is only used for the project's places."""
    user = os.path.expanduser("~")
    config = os.environ.get("XDG_CONFIG_HOME") or f"{user}/.config"
    roaming = os.environ.get("APPDATA") if sys.platform == "win32" else None
    support = f"{user}/Library/Application Support" if sys.platform == "darwin" else None
    apps = roaming or support or config
    zed = f"{roaming}/Zed" if roaming else f"{user}/.config/zed" if support else f"{config}/zed"
    return [
        _claude_code(user, root),
        _codex(os.environ.get("CODEX_HOME") or f"{user}/.codex", root),
        _cursor(f"{user}/.cursor", apps, root),
        _in_folders(
            "windsurf",
            {
                f"{roaming or config}/devin": "mcp_config.json",
                f"{user}/.codeium/windsurf": "mcp_config.json",
            },
            Servers(),
            f"{root}/.devin/mcp_config.json",
        ),
        _in_folders(
            "cline",
            {
                os.environ.get("CLINE_DIR")
                or f"{user}/.cline": "data/settings/cline_mcp_settings.json",
                **{
                    f"{apps}/{editor}/{_CLINE_IN_EDITOR}": "settings/cline_mcp_settings.json"
                    for editor in (*_EDITORS, "Cursor", "Windsurf")
                },
            },
            Servers(),
        ),
        _opencode(f"{config}/opencode", root),
        _in_folders(
            "zed",
            {zed: "settings.json"},
            Servers("context_servers"),
            f"{root}/.zed/settings.json",
        ),
        _in_folders(
            "vscode",
            {f"{apps}/{editor}": "User/mcp.json" for editor in _EDITORS},
            Servers("servers", _STDIO),
            f"{root}/.vscode/mcp.json",
        ),
        _copilot(os.environ.get("COPILOT_HOME") or f"{user}/.copilot", root),
        _claude_desktop(apps),
        _gemini(f"{os.environ.get('GEMINI_CLI_HOME') or user}/.gemini", root),
    ]


def _in_folders(name: str, files: Mapping[str, str], shape: Servers, project: str = "") -> Host:
    """A host with several builds: each that is there gets the entry, else the first."""
    folders = [folder for folder in files if os.path.isdir(folder)] or list(files)[:1]
    user = [SettingsFile(f"{folder}/{files[folder]}", shape) for folder in folders]
    return Host(name, list(files), user, [SettingsFile(project, shape)] if project else [])


def _claude_code(user: str, root: str) -> Host:
    moved = os.environ.get("CLAUDE_CONFIG_DIR")
    folder, state = moved or f"{user}/.claude", f"{moved or user}/.claude.json"
    servers = Servers(fields=_STDIO)
    own_tools = "Read|Edit|MultiEdit|Write"
    tools = f"^({own_tools}|mcp__(.*_)?lodemap__.*)$"
    hooks = Hooks(
        {
            "SessionStart": "",
            "UserPromptSubmit": "",
            "PreToolUse": tools,
            "PostToolUse": f"^(Edit|MultiEdit|Write|Bash|{_OUR_RECORDED_TOOLS})$",
            "PostToolUseFailure": "Bash",
            "SubagentStart": "",
        },
        former_matchers=(own_tools,),
        has_exec_form=True,
    )
    return Host(
        "claude-code",
        [folder, state],
        [SettingsFile(state, servers), SettingsFile(f"{folder}/settings.json", hooks)],
        [
            SettingsFile(f"{root}/.mcp.json", servers),
            SettingsFile(f"{root}/.claude/settings.json", hooks),
        ],
        plugin_lists=(
            f"{folder}/settings.json",
            f"{root}/.claude/settings.json",
            f"{root}/.claude/settings.local.json",
        ),
    )


def _codex(folder: str, root: str) -> Host:
    tools = "Bash|apply_patch"
    hooks = Hooks(
        {
            "SessionStart": "",
            "UserPromptSubmit": "",
            "PreToolUse": tools,
            "PostToolUse": f"^({tools}|{_OUR_RECORDED_TOOLS})$",
            "SubagentStart": "",
        }
    )
    user, project = (
        [
            SettingsFile(f"{each}/config.toml", Servers("mcp_servers", forwarded=FORWARDED)),
            SettingsFile(f"{each}/hooks.json", hooks),
        ]
        for each in (folder, f"{root}/.codex")
    )
    advice = "it skips hooks until you trust them in /hooks"
    return Host("codex", [folder], user, project, advice, (user[0].path, project[0].path))


def _cursor(folder: str, apps: str, root: str) -> Host:
    # It joins the event to the line by a pipe or a here-document, so that stays a single command.
    # Nothing that happens to this hook can block a conversation.
    hooks = Hooks({"sessionStart": ""}, is_grouped=False, guarded_in=())
    user, project = (
        [
            SettingsFile(f"{each}/mcp.json", Servers(fields=_STDIO, flags=flags)),
            SettingsFile(f"{each}/hooks.json", hooks),
        ]
        for each, flags in ((folder, ()), (f"{root}/.cursor", ("--root", "${workspaceFolder}")))
    )
    return Host("cursor", [folder, f"{apps}/Cursor"], user, project)


def _claude_desktop(apps: str) -> Host:
    """Installed from an MSIX package, it sees a private copy of the roaming folder."""
    local = os.environ.get("LOCALAPPDATA") if sys.platform == "win32" else None
    packages = sorted(glob.glob(f"{glob.escape(local)}/Packages/Claude_*")) if local else []
    folders = [f"{apps}/Claude", *(f"{each}/LocalCache/Roaming/Claude" for each in packages)]
    files = dict.fromkeys(folders, "claude_desktop_config.json")
    return _in_folders("claude-desktop", files, Servers())._replace(
        advice="it has no current project, so name the repository's folder in the chat"
    )


def _gemini(folder: str, root: str) -> Host:
    # It takes context after a tool but not before, counts in milliseconds, and drops the prompt
    # if a hook's program is missing.
    tools = "^(read_file|write_file|replace|run_shell_command)$"
    events = {"SessionStart": "", "BeforeAgent": "", "AfterTool": tools}
    hooks = Hooks(
        events,
        former_matchers=("^(read_file|replace|run_shell_command)$",),
        timeout={"timeout": 10_000},
        guarded_in=("user", "project"),
    )
    shapes = Servers(), hooks
    user, project = (
        [SettingsFile(f"{each}/settings.json", shape) for shape in shapes]
        for each in (folder, f"{root}/.gemini")
    )
    return Host(
        "gemini", [folder], user, project, "it starts servers only in folders that you trust"
    )


def _opencode(folder: str, root: str) -> Host:
    shape = Servers("mcp", {"type": "local"}, joins_arguments=True, environment_key="environment")
    user, project = (
        [
            SettingsFile(
                f"{each}/opencode.json" + ("c" if os.path.exists(f"{each}/opencode.jsonc") else ""),
                shape,
            )
        ]
        for each in (folder, root)
    )
    return Host("opencode", [folder], user, project)


def _copilot(folder: str, root: str) -> Host:
    servers = Servers(fields={"type": "local", "tools": ["*"]}, may_be_bare=True)
    # It drops what userPromptSubmitted prints, and denies the tool if preToolUse cannot start.
    tools = "view|edit|str_replace_editor|apply_patch|bash"
    hooks = Hooks(
        {"sessionStart": "", "userPromptTransformed": "", "postToolUse": tools},
        is_grouped=False,
        line_keys=("bash", "powershell"),
        timeout={"timeoutSec": 10},
    )
    return Host(
        "copilot",
        [folder],
        [
            SettingsFile(f"{folder}/mcp-config.json", servers),
            SettingsFile(f"{folder}/hooks/lodemap.json", hooks),
        ],
        [
            SettingsFile(f"{root}/.github/mcp.json", servers),
            SettingsFile(f"{root}/.github/hooks/lodemap.json", hooks),
        ],
    )
