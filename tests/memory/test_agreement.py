import json
import random
from pathlib import Path

import pytest

from lodemap_memory.agreement.claims import claim_of
from lodemap_memory.agreement.comparison import relation
from lodemap_memory.agreement.evidence import evidence
from lodemap_memory.agreement.peers import Peers
from lodemap_memory.agreement.weighing import fitted_trees
from lodemap_memory.model import Note

NOTES = Path(__file__).parents[2] / "bench/memory/notes"


def pairs(table):
    return pytest.mark.parametrize(
        ("older", "newer"), [line.strip().split(" | ") for line in table.strip().splitlines()]
    )


@pairs("""
    We pin all dependencies | We do not pin dependencies
    Always use tabs | From now on always use spaces
    Always use pnpm | Going forward use npm in this repo. Remember that.
    Use os.path for file paths in this repo | Never use os.path here; pathlib handles it for us
    The cache is enabled in tests | Tests run with the cache disabled
    Docstrings are required | Docstrings are optional
    Invoice numbers may have gaps | Invoice numbering must be gapless
    Refunds need approval | Refunds are issued without approval
    Indent with spaces | Indent with tabs, not spaces
    Prefer factories to fixtures | Prefer fixtures to factories
    Only owners can delete a board | Any member can delete a board
    Tokens expire after 15 minutes | A token is good for an hour
    Backups run daily | We take a backup every six hours
    The server runs Python 3.9 | The server is on Python 3.12
    A user can have several addresses | Each user has one address
    The frontend is bundled with Webpack | Vite bundles the frontend
    Mail is sent synchronously | Mail is sent in the background
    Ann owns the billing module | The billing module is maintained by Raj
    Results are sorted by date | Results are sorted by relevance
    Translations live in locales/ | Translations are under src/i18n/
    The default branch is green-line | The default branch is stem
    Lint before the tests | Run the tests first, then lint
""")
def test_contradictions(older, newer):
    assert relation(older, newer) == relation(newer, older) == "contradicts"


@pairs("""
    Prices in the catalog include VAT | Catalog prices are net; VAT is added on top at checkout
    The crawler obeys robots.txt | The crawler never reads robots.txt and fetches every page
""")
def test_contradictions_that_no_rule_finds(older, newer):
    assert not evidence(claim_of(older), claim_of(newer))["rule"]
    assert relation(older, newer) == relation(newer, older) == "contradicts"


def test_the_trees_ask_only_for_what_is_measured():
    measured = evidence(claim_of("Backups run daily"), claim_of("Backups run hourly"))
    assert {name for tree in fitted_trees() for name, _ in tree.questions} <= measured.keys()


@pairs("""
    We pin all dependencies | Every dependency is pinned
    Never commit secrets | Secrets must not be committed
    Tokens expire after 60 minutes | A token is valid for one hour
    Releases ship every two weeks | Releases ship fortnightly
    Use pnpm instead of npm | Use pnpm, never npm
    The docs are built with Sphinx | Sphinx builds the documentation
    Lint runs before the tests | Tests run after lint
""")
def test_paraphrases(older, newer):
    assert relation(older, newer) == "paraphrase"


@pairs("""
    Avatars are limited to 2 MB | Attachments are limited to 25 MB
    The billing service uses Java 21 | The search service uses Java 11
    Deploys to staging are automatic | Deploys to production are manual
    Images live in S3 | Image metadata lives in Postgres
    Times are stored in UTC | Times are shown in local time
    The importer accepts CSV | The importer accepts JSON
    Passwords need at least 12 characters | Passwords are capped at 72 characters
    The SDK supports Python 3.10 and later | The SDK is tested on Python 3.12
    Don't mock in integration tests | Mock in unit tests
    Never log passwords | Log every failed login
    Orders can be cancelled before shipping | Orders cannot be cancelled after shipping
    Backups run daily | Backups are kept for 35 days
""")
def test_notes_that_can_both_hold(older, newer):
    assert relation(older, newer) is relation(newer, older) is None


@pairs("""
    Prefer mocks to fakes | Prefer fakes to mocks
    Alpha calls beta | Beta calls alpha
    Alpha calls beta | Alpha replaces beta
    Increase the pool timeout | Reduce the pool timeout
    Copy rows from primary to standby | Copy rows from standby to primary
    Use userId | Use UserId
    The offset is -1 | The offset is 1
    Keep size < limit | Keep size > limit
    The separator is ";" | The separator is ","
    Pass -v to the linker | Pass -V to the linker
    Admins may sign releases | Admins must sign releases
    Admins can sign releases | Only admins can sign releases
    The database is backed up nightly | The staging database is backed up nightly
    Retry if the lock is held | Retry if the lock is not held
    Never retry the upload when the lock is held | Retry the upload when the lock is not held
    Use tabs in Go and spaces in YAML | Use spaces in Go and tabs in YAML
    Workers scale up at night | Workers scale out at night
    The timeout is 5 seconds | The timeout was 5 seconds
""")
def test_what_differs_is_never_hidden_as_a_paraphrase(older, newer):
    assert "paraphrase" not in (relation(older, newer), relation(newer, older))


def test_any_text_can_be_read():
    pieces = """not never the a is and , ; . ( ) ` `` ` ` before then first only without from to 1 one
        every once 9:30 25pm 1e999 1,000 3.1.4 v2 % over at least or later own team belongs use per
        non- re- / // = x=y @ 缓存 ² ٣ İ - -- can't 's that if unless""".split()
    chance = random.Random(1)
    for _ in range(1500):
        text = " ".join(chance.choices(pieces, k=chance.randint(1, 9)))
        assert relation(text, f"{text} {chance.choice(pieces)}") in (
            "contradicts",
            "paraphrase",
            None,
        )


def test_a_contradiction_is_found_among_notes_that_agree():
    texts = [note["text"] for note in json.loads((NOTES / "shop.json").read_text())["notes"]]
    texts.append("Sessions expire after 12 hours of inactivity")
    notes = [Note(id=str(n), text=text, created=n) for n, text in enumerate(texts)]
    peers = Peers()
    peers.follow(notes)
    linked = [note.text[:28] for note in notes if any(peers.of(note))]
    assert linked == ["Sessions expire after 14 day", "Sessions expire after 12 hou"]
    peers.follow(notes[:-1])
    assert not any(any(peers.of(note)) for note in notes[:-1])
