from chalklearn.cli import run

run()
