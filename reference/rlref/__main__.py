from rlref.cli.main import main

main()
