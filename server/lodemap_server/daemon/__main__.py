"""The daemon's entry point: `python -m lodemap_server.daemon ROOT WIRE_VERSION`."""

from lodemap_server.daemon.lifecycle import main

main()
