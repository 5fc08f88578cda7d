import datetime

from tests.support.notes import command, found, opened, rate, save, sql

PIN, NO_PIN = "We pin all dependencies", "We do not pin dependencies"
MARCH = 1_709_294_400


def today():
    return datetime.datetime.now(datetime.UTC).date().isoformat()


def backdate(home, key):
    statement = """UPDATE notes SET body = json_set(body, '$.created', ?),
        revision = (SELECT max(revision) + 1 FROM notes) WHERE id = ?"""
    sql(home, statement, MARCH, key)


def test_remember_names_what_it_contradicts_and_supersedes_settles_it(project, home):
    old = save(project, PIN)
    backdate(home, old)
    assert project.ask("remember", text=NO_PIN).splitlines()[1] == (
        f'  disagrees with {old} of 2024-03-01, "{PIN}";'
        f" if this replaces it, repeat with `supersedes` {old}"
    )
    (item,) = project.data("remember", text=NO_PIN)["items"]
    assert [(other["id"], other["text"]) for other in item["contradicts"]] == [(old, PIN)]
    assert project.answer("remember", text=NO_PIN, supersedes=old).items[0].contradicts == []
    assert project.ask("recall") == f"{item['id']} fact: {NO_PIN}"


def test_recall_puts_the_newer_first_with_dates(project, home):
    old = save(project, "Access tokens expire after 15 minutes")
    backdate(home, old)
    new = save(project, "An access token is good for one hour")
    first, second, *_ = project.ask("recall", query="expire after 15 minutes").splitlines()
    assert first.startswith(f"{new} fact ({today()}; disagrees with the older {old}")
    assert second.startswith(f"{old} fact (2024-03-01; disagrees with the newer {new})")


def test_to_confirm_a_note_makes_it_the_newer_and_to_forget_it_ends_the_mark(project):
    old, new = save(project, PIN), save(project, NO_PIN)
    rate(project, old, "confirm")
    assert found(project, "pin") == [old, new]
    assert opened(project, new).contradicted_by == [old]
    rate(project, old, "forget")
    assert "disagrees" not in project.ask("recall", state="all")


def test_the_notes_of_one_batch_meet(project):
    first, second = project.answer("remember", texts=[PIN, NO_PIN]).items
    assert (first.contradicts, [other.id for other in second.contradicts]) == ([], [first.id])
    assert found(project, "we pin all dependencies") == [second.id, first.id]


def test_imported_and_edited_notes_are_compared_too(project, tmp_path):
    own = save(project, PIN)
    (tmp_path / "pin.md").write_text(f"---\ncreated: 2024-03-01\n---\n{NO_PIN}\n")
    assert command(project, "notes", "import", str(tmp_path / "pin.md")).returncode == 0
    (imported,) = opened(project, own).contradicts
    command(project, "notes", "edit", imported, "--text", "Dependencies are audited weekly")
    assert opened(project, own).contradicts == []


def test_other_code_other_events_and_plans_are_other_matters(shop):
    save(shop, "It is thread-safe", anchors=["total"])
    save(shop, "It is not thread-safe", anchors=["clear"])
    save(shop, "The outage lasted 5 minutes", occurred_at="2024-01-01")
    save(shop, "The outage lasted 2 hours", occurred_at="2024-02-01")
    save(shop, NO_PIN)
    save(shop, "Pin dependencies", kind="todo")
    assert "disagrees" not in shop.ask("recall")
    save(shop, "It is never thread-safe", anchors=["total"])
    assert "disagrees with the newer" in shop.ask("read", targets=["Cart.total"])


def test_a_team_note_that_is_not_trusted_casts_no_doubt_and_is_not_quoted(project):
    project.write({".lodemap/notes/pin.md": f"{NO_PIN}\n"})
    (item,) = project.answer("remember", text=PIN).items
    assert item.contradicts == opened(project, item.id).contradicts == []
    command(project, "trust")
    assert len(opened(project, item.id).contradicts) == 1


def test_text_shows_paraphrases_once_and_json_has_both(project):
    old = save(project, PIN)
    assert f"{old} says the same" in project.ask("remember", text="Every dependency is pinned")
    new, _ = found(project, "pin dependencies")
    assert opened(project, old).record.related == {new: "says the same"}
    shown = command(project, "recall", "pin dependencies").stdout.splitlines()[:-1]
    assert shown == [f"{new} fact (same as {old}): Every dependency is pinned"]


def test_text_counts_weak_matches_and_json_lists_them(project):
    best = save(project, "The invoice exporter skips draft orders at night")
    project.answer("remember", texts=[f"Shelf {name} holds orders" for name in "BCDEFGH"])
    query = "invoice exporter skips draft orders"
    assert len(found(project, query)) == 8
    assert command(project, "recall", query, "--json").stdout.count('"weak":true') == 7
    *notes, rest, _ = command(project, "recall", query).stdout.splitlines()
    assert (len(notes), notes[0].split()[0]) == (3, best)
    assert rest.startswith("not shown: 5 weak matches; next page: cursor ")
    assert command(project, "recall", "--cursor", rest.split()[-1]).stdout.count("weak match") == 5
