from xlgmm.cli import main

raise SystemExit(main())
