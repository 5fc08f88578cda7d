"""How well notes are recalled, what feedback does to that, and what it costs at scale."""
