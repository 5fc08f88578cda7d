"""The probes of `doctor` that need the caller's environment. Start with `registry.py`."""
