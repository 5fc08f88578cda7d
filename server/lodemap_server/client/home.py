"""What front ends use in lodemap's home by themselves, with no daemon."""

from lodemap_server.storage.home import home
from lodemap_server.storage.notes.store import refusing, store_in
from lodemap_server.storage.trust import is_trusted, set_trusted

__all__ = ["home", "is_trusted", "refusing", "set_trusted", "store_in"]
