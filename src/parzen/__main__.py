"""`python -m parzen`."""

from parzen.cli import main

raise SystemExit(main())
