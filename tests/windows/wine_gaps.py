"""The `sitecustomize` of Python under Wine. It hides what Wine 8 declares but does not have."""

import _winapi
import sys

sys.modules["_wmi"] = None
del _winapi.CopyFile2
