"""The `ctxprune` command."""

import os
import sys


def main() -> None:
    try:
        # Hooks run on every read, and importing click would take longer than most of them do.
        if sys.argv[1:2] == ["hook"] and "--help" not in sys.argv:
            from pruner.agents.hook import main as hook

            status = hook(sys.argv[2:])
        else:
            from pruner.cli import run

            status = run(sys.argv[1:])
        for stream in filter(None, (sys.stdout, sys.stderr)):
            stream.flush()
    except KeyboardInterrupt:
        status = 130
    except BrokenPipeError:
        status = 1
    os._exit(status)  # the work is done and saved; freeing every object would add a tenth to the run


if __name__ == "__main__":
    main()
