from drugbench.cli import main

main()
