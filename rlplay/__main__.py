from rlplay.cli import main

main(prog_name="rlplay")
