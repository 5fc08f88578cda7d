import pytest

from lodemap_base.errors import Refusal
from tests.support.notes import command, opened, save

STEPS = ["change shop/tax.py", "run the tests"]


@pytest.fixture
def key(shop):
    given = {"goal": "Raise the rate", "procedure": STEPS, "caveats": ["not on Friday"]}
    return shop.answer("finish", outcome="success", **given).procedure


def test_corrected_steps_vouch_for_a_procedure_and_anchor_it_to_what_they_name(shop, key):
    (shop.root / "shop/tax.py").unlink()
    assert opened(shop, key).state == "stale"
    steps = ["--steps", "change Cart.total", "--steps", " push "]
    assert command(shop, "notes", "edit", key, *steps, "--caveats", "").returncode == 0
    note = opened(shop, key)
    assert (note.steps, note.caveats, note.state) == (["change Cart.total", "push"], [], "live")
    assert [anchor.name for anchor in note.anchors] == ["Cart.total"]


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ({"steps": [" "]}, "needs a step"),
        ({"steps": ["a"] * 33}, "at most 32"),
        ({"caveats": ["a" * 1001]}, "over 1000 characters"),
        ({"steps": ["a"], "was_steps": STEPS}, "changed meanwhile"),
    ],
)
def test_a_bad_correction_changes_nothing(shop, key, change, problem):
    with pytest.raises(Refusal, match=problem):
        shop.answer("notes.change", id=key, **change)
    assert opened(shop, key).steps == STEPS


def test_other_notes_have_no_steps(shop):
    with pytest.raises(Refusal, match="its kind is fact"):
        shop.answer("notes.change", id=save(shop, "Use cents"), steps=["a"])
