"""The `sitecustomize` of Python under Wine. It makes up for what Wine 8 lacks or gets wrong."""

import _thread
import _winapi
import sys
from importlib.machinery import PathFinder, SourceFileLoader

# Declared, but not there.
sys.modules["_wmi"] = None
del _winapi.CopyFile2


class OneWakerAtATime(SourceFileLoader):
    """Wine refuses a send on a non-blocking socket while another thread's is not quite over.

    asyncio takes that for a full buffer, which would wake the loop anyway. But the loop may have
    read the other thread's byte and gone back to sleep, and then it never runs the callback.
    This waits for the import, since importing asyncio here would slow every process.
    """

    @classmethod
    def find_spec(cls, name, path, target=None):
        if name != "asyncio.proactor_events":
            return None
        spec = PathFinder.find_spec(name, path)
        spec.loader = cls(name, spec.origin)
        return spec

    def exec_module(self, module):
        super().exec_module(module)
        # Re-entrant, as the handler of Ctrl-C wakes the loop too.
        wake, turn = module.BaseProactorEventLoop._write_to_self, _thread.RLock()

        def wake_in_turn(loop):
            with turn:
                wake(loop)

        module.BaseProactorEventLoop._write_to_self = wake_in_turn


sys.meta_path.insert(0, OneWakerAtATime)
