"""`python -m dialact`."""

from dialact.cli.main import main

raise SystemExit(main())
