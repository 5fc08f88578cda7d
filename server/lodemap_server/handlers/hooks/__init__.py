"""What lodemap tells an agent unasked, when its host reports an event. Start with `hook.py`."""
