from onetask.cli import main

main()
