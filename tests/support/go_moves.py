"""Small Go modules that are written as one text, moved about, and judged by Go's own tools."""

import os
import re
import subprocess

from tests.support.processes import require

GO_MOD = "module example.com/m\n\ngo 1.21\n"


def files_in(archive):
    """Each file follows a line `-- path`. Four spaces at a line's start stand for a tab."""
    text = re.sub(r"(?m)^(?:    )+", lambda found: "\t" * (len(found[0]) // 4), archive)
    pieces = re.split(r"(?m)^-- (\S+)\n", text)
    return dict(zip(pieces[1::2], pieces[2::2], strict=True))


def laid_out(bench, archive):
    return bench.write({"go.mod": GO_MOD} | {p: t.encode() for p, t in files_in(archive).items()})


def check_move(bench, archive, target, move):
    """What follows a line `==` is the whole text of some files afterwards."""
    before, after = archive.split("\n==\n")
    answer = laid_out(bench, before + "\n").data(target=target, move=move)
    expected = files_in(after)
    assert {path: bench.text(path) for path in expected} == expected, bench.bytes()
    assert not answer["edits"][0].get("possible")
    require("go")
    # The home is a new one for each module of tests, and the standard library is slow to build.
    env = os.environ | {"GOCACHE": str(bench.root.parents[1] / "go-cache"), "GOPROXY": "off"}
    for command in ["go", "vet", "./..."], ["gofmt", "-l", "."]:
        done = subprocess.run(command, cwd=bench.root, env=env, capture_output=True, text=True)
        assert done.stdout + done.stderr == "", done.stdout + done.stderr
    return answer["edits"][0]


def doubts_of(bench, archive, target, move):
    edit = laid_out(bench, archive).data(target=target, move=move)["edits"][0]
    return [f"{each['path']}:{each['line']} {each['why']}" for each in edit.get("possible", [])]
