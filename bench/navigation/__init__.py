"""How often definitions and references agree with a compiler, in libraries and applications."""

from pathlib import Path

GOLD_SETS = Path(__file__).with_name("libraries")
