"""A note that is corrected, confirmed or restored keeps its anchors, or the answer says not."""

import pytest

from tests.support.notes import found, opened, rate, save

CHANGED = {"shop/cart.py": "class Cart:\n    def total(self): ...\n"}
CHANGED_AGAIN = {"shop/cart.py": "class Cart:\n    def total(self): return 1\n"}


def edited(project, key, text):
    return key, project.answer("notes.change", id=key, text=text).warnings


def superseded(project, key, text):
    answer = project.answer("remember", text=text, supersedes=key)
    return answer.ids[0], answer.warnings


def confirmed(project, key, text):
    return key, rate(project, key, "confirm").warnings


def names(project, key):
    return [anchor.name or anchor.path for anchor in opened(project, key).anchors]


@pytest.mark.parametrize("correct", [edited, superseded, confirmed])
@pytest.mark.parametrize("given", [[], ["Cart.total"]])
def test_it_can_go_stale_again_though_its_new_text_names_no_code(shop, correct, given):
    key = save(shop, "Cart.total rounds last", anchors=given)
    key, warnings = correct(shop.write(CHANGED), key, "Totals are rounded first")
    assert (names(shop, key), opened(shop, key).state, warnings) == (["Cart.total"], "live", [])
    assert opened(shop.write(CHANGED_AGAIN), key).state == "stale"


@pytest.mark.parametrize("correct", [edited, superseded])
def test_code_that_the_new_text_names_is_added(shop, correct):
    key, _ = correct(shop, save(shop, "Cart.total rounds last"), "Call `checkout` to round")
    assert names(shop, key) == ["Cart.total", "checkout"]


@pytest.mark.parametrize("correct", [edited, superseded, confirmed])
def test_an_anchor_that_is_gone_is_named_as_it_goes(shop, correct):
    key = save(shop, "Cart.total needs Cart.clear first")
    key, (warning,) = correct(shop.write(CHANGED), key, "Totals need an empty cart")
    assert "loses its anchor on shop/cart.py#Cart.clear" in warning
    assert names(shop, key) == ["Cart.total"]


def test_lines_that_changed_give_way_to_their_whole_file(project):
    key = save(project.write({"a.ini": "[db]\nport = 1\n"}), "A note", anchors=["a.ini:2"])
    (warning,) = rate(project.write({"a.ini": "[db]\nport = 2\n"}), key, "confirm").warnings
    assert "its anchor is now all of a.ini" in warning
    assert opened(project.write({"a.ini": "[db]\nport = 3\n"}), key).state == "stale"


def test_a_repeat_keeps_what_is_gone_and_follows_what_has_moved(shop):
    key = save(shop, text := "Cart.total needs Cart.clear first")
    shop.write({"shop/cart.py": "", "shop/basket.py": CHANGED["shop/cart.py"]})
    assert save(shop, text) == key
    note = opened(shop, key)
    assert [(a.name, a.state) for a in note.anchors] == [
        ("Cart.clear", "gone"),
        ("Cart.total", "live"),
    ]


@pytest.mark.parametrize("stale_by", ["code", "feedback", None])
def test_restoring_gives_a_note_back_as_it_was(shop, stale_by):
    key = save(shop, "Cart.total rounds last")
    if stale_by == "code":
        shop.write(CHANGED)
    elif stale_by == "feedback":
        rate(shop, key, "stale", reason="contradicted")
    before = opened(shop, key)
    rate(shop, key, "forget"), rate(shop, key, "forget")
    assert found(shop, state="stale") == found(shop, state="live") == []
    rate(shop, key, "restore")
    after = opened(shop, key)
    assert (after.state, after.why, after.anchors) == (before.state, before.why, before.anchors)
    assert after.state == ("stale" if stale_by else "live")


def test_a_superseded_note_comes_back_superseded_and_a_live_one_not_at_all(shop):
    key = save(shop, "Use cents")
    new = save(shop, "Use pence", supersedes=key)
    rate(shop, key, "forget"), rate(shop, key, "restore")
    assert (opened(shop, key).state, opened(shop, key).why) == ("superseded", f"by {new}")
    assert "not forgotten" in shop.ask("feedback", items=[{"id": new, "verdict": "restore"}])


@pytest.mark.parametrize("correct", [edited, confirmed])
def test_another_branchs_note_is_not_judged_by_this_ones_code(shop, correct):
    shop.git("switch", "-qc", "feature")
    shop.write({"new.py": "def migrate(): ...\n"}).commit()
    key = save(shop, "Half done", scope="branch", anchors=["migrate"])
    shop.git("switch", "-q", "main")
    correct(shop, key, "Nearly done")
    shop.git("switch", "-q", "feature")
    assert names(shop, key) == ["migrate"]
