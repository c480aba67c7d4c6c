from _convgen_command import main

raise SystemExit(main())
