import threading

import pytest

from lodemap_base.errors import Cancelled, Refusal
from lodemap_server.client.edit import transaction
from lodemap_server.transport import locks


def test_taking_a_lock_keeps_what_its_last_holder_wrote(tmp_path):
    (path := tmp_path / "lock").write_text("123 4")
    with locks.acquire(str(path), 0):
        assert locks.is_held(str(path))
    assert not locks.is_held(str(path)) and path.read_text() == "123 4"


def test_the_wait_for_a_turn_ends_with_its_timeout_or_its_request(project):
    root, cancelled = str(project.root), threading.Event()
    with transaction.write_lock(root, cancelled):
        with (
            pytest.raises(Refusal, match="still running"),
            transaction.write_lock(root, cancelled, 0),
        ):
            pass
        threading.Timer(0.05, cancelled.set).start()
        with pytest.raises(Cancelled), transaction.write_lock(root, cancelled, 600):
            pass
