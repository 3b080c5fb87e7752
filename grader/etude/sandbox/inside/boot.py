"""The script that a sandbox's interpreter runs, without site-packages on its path."""

import sys
from importlib import import_module
from pathlib import Path
from types import ModuleType

if __name__ == "__main__":
    # Mounted under another name, the sandbox's code is loaded while etude stays out of reach.
    package = sys.modules["_sandbox"] = ModuleType("_sandbox")
    package.__path__ = [str(Path(__file__).parent.parent)]
    import_module("_sandbox.inside.startup").main(Path(sys.argv[1]))
