"""The `parzen` command. `app` declares it, and each command loads its own work when it runs."""

from parzen.cli.run import main

__all__ = ["main"]
