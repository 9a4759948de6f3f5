"""The `ctxprune` command."""

import sys


def main() -> None:
    # Hooks run on every read, and importing click would take longer than most of them do.
    if sys.argv[1:2] == ["hook"] and "--help" not in sys.argv:
        from pruner.agents.hook import main as hook

        sys.exit(hook(sys.argv[2:]))
    try:
        from pruner.cli import run

        sys.exit(run(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
