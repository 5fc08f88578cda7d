"""The operations, the daemon that handles them, and its client. Internal.

Each layer imports only those below it:

    client/     what runs in the caller: the connection, writing files, test runs, setup
    daemon/     one process for a root: election, serving, sessions
    handlers/   the function behind each operation
    transport/  messages, sockets and locks
    storage/    what is kept in lodemap's home, and replacing a file
    api/        each operation's request, answer and text

Start with `api/definition.py` and `handlers/navigation/definition.py`: they are one whole tool.
"""

__version__ = "0.1.0"
