"""Completion and signature help. Start with `suggest.py`.

The buffer is copied, with a mark in place of the word at the cursor (`probe.py`), and that copy is
parsed like any file. For `cart.to|`, its facts then have the site `Member(cart, mark)`, and the
resolver says what `cart` is. `type_members.py` lists the names that such a value may have, and the
resolver is asked for each, so what is offered is what navigation will find.
"""
