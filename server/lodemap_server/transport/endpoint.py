"""How a client reaches the daemon on this system."""

import sys

if sys.platform == "win32":
    from lodemap_server.transport.named_pipes import Listener, connect
else:
    from lodemap_server.transport.unix_sockets import Listener, connect

__all__ = ["Listener", "connect"]
