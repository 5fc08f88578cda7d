"""Only a client of wire version 1 that outlives an upgrade imports this."""

import sys

# This is the old client's own module, which it loaded before the upgrade.
raise sys.modules["lodemap_index.errors"].Refusal(
    "lodemap was upgraded while this server ran; restart it from your editor or agent"
)
