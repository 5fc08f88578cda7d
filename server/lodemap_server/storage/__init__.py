"""What both the daemon and its clients keep on disk: snapshots, runs, notes, usage and trust.

Start with `home.py`, under which it all lies.
"""
