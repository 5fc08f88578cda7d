"""What import-linter cannot say of the layers."""

import json
import pkgutil
import subprocess
import sys

import lodemap_index.api
from lodemap.main import lodemap
from lodemap_server.api.catalog import TOOLS
from lodemap_server.api.maintain import INDEX_COMMAND
from lodemap_server.client.halves import HALVES
from lodemap_server.handlers.dispatch import OPERATIONS

FRONT_ENDS = """
import json, sys
import lodemap.main, lodemap_dashboard.server, lodemap_lsp.server, lodemap_mcp.server
import lodemap_server.client.check.check, lodemap_server.client.edit.undo
list(lodemap.main.lodemap.commands.values())
print(json.dumps(list(sys.modules)))
"""


def test_a_front_end_loads_no_handler_resolver_or_parser():
    loaded = json.loads(subprocess.check_output([sys.executable, "-c", FRONT_ENDS]))
    assert "lodemap_server.client.edit.transaction" in loaded
    heavy = "lodemap_server.daemon", "lodemap_server.handlers", "lodemap_index.resolve"
    assert [name for name in loaded if name.startswith((*heavy, "tree_sitter"))] == []


def test_the_daemon_starts_without_its_heavy_libraries():
    script = "import sys, lodemap_server.daemon.lifecycle; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert "lodemap_server.handlers.notes.recall" in loaded
    assert not loaded & {"chardet", "networkx", "numpy", "onnxruntime", "yaml"}


def test_the_index_has_a_small_api():
    assert 0 < len(list(pkgutil.iter_modules(lodemap_index.api.__path__))) <= 15


def test_each_tool_has_a_handler_and_a_command():
    for tool in TOOLS:
        assert OPERATIONS[tool.name] is tool and tool.name in lodemap.commands


def test_each_operation_that_runs_in_the_client_has_its_half_there():
    marked = {each for each in (*OPERATIONS.values(), INDEX_COMMAND) if each.runs_in_client}
    assert marked == HALVES.keys()
