"""The command `lockstep`, for an installation by pip."""

import os
import sys

from lockstep._program import program_path


def main() -> None:
    os.execv(program_path(), ["lockstep", *sys.argv[1:]])


if __name__ == "__main__":
    main()
