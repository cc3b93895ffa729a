from phibench.cli.commands import main

main(prog_name="phibench")
