import random
import subprocess

from lodemap_index.refactor import diffs
from lodemap_index.refactor.splices import Draft, Splice
from tests.support.processes import require


def test_git_applies_any_previews_diff_to_give_the_new_text(tmp_path):
    require("git")
    rng, patch, wanted = random.Random(1), "", {}

    def text(most):
        return bytes(rng.choices(b"ab\n\n", k=rng.randint(0, most)))

    for name in map(str, range(400)):
        draft = Draft(b"x" + text(90))
        cuts = sorted(rng.choices(range(len(draft.text) + 1), k=2 * rng.randint(1, 4)))
        for start, end in reversed(list(zip(cuts[::2], cuts[1::2], strict=True))):
            draft.put(Splice(start, min(end, start + 6), text(6)))
        if draft.text != draft.original:
            (tmp_path / name).write_bytes(draft.original)
            patch += "".join(
                diffs.unified_diff((name, name), draft.original, draft.text, draft.splices())
            )
            wanted[name] = draft.text
    subprocess.run(
        ["git", "apply", "--whitespace=nowarn"], cwd=tmp_path, input=patch.encode(), check=True
    )
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == wanted
