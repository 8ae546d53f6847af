from chalklearn.cli import main

raise SystemExit(main())
