from liftmart.cli import main

main(prog_name="liftmart")
