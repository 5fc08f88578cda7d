"""Notes, tasks, and what is learnt from their use. It knows nothing of the code index.

Start with `model.py`, then `writing.py` and `search/ranking.py`. The tools' handlers are in
`lodemap_server.handlers.notes`.
"""
