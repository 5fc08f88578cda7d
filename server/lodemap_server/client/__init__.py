"""What runs in the caller's process. Start with `client.py`.

The daemon only plans, so writing source (`edit/`) and running tests (`check/`) happen here. So do
`lodemap setup`, `lodemap doctor` and the hooks' own process.
"""
