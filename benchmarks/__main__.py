"""Run every benchmark, or those that are named: python -m benchmarks [NAME ...]"""

import argparse
import ast
import os
import platform
import subprocess
import sys
from pathlib import Path

from rungwatch import __version__

FOLDER = Path(__file__).parent


def main() -> int:
    modules = {path.stem: path for path in sorted(FOLDER.glob("[!_]*.py"))}
    parser = argparse.ArgumentParser("python -m benchmarks", description="Time Rungwatch beside its peers.")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of: {', '.join(modules)}")
    names = parser.parse_args().names or list(modules)
    if unknown := set(names) - set(modules):
        parser.error(f"there is no benchmark '{min(unknown)}'. Choose from: {', '.join(modules)}.")
    print(f"Rungwatch {__version__}, Python {platform.python_version()}, {os.cpu_count()} cores")
    failed = []
    for name in names:
        about = ast.get_docstring(ast.parse(modules[name].read_bytes())) or ""
        heading = about.partition("\n")[0]
        print(f"\n== {name}: {heading}\n", flush=True)
        # A process each, so that none is timed with another's memory, threads or compiled kernels.
        if subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], cwd=FOLDER.parent).returncode:
            failed.append(name)
    if failed:
        print(f"\nFailed: {', '.join(failed)}", file=sys.stderr)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
