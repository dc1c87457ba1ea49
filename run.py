"""Sets Moot up in .venv, if it isn't yet, and runs it. Needs only Python 3.11 or newer.

python3 run.py ask "..."    any moot command
python3 run.py test         the tests; further arguments go to pytest
python3 run.py lint         ruff, mypy and import-linter
"""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
SCRIPTS = VENV / ("Scripts" if os.name == "nt" else "bin")
LINTERS = (["ruff", "check"], ["ruff", "format", "--check"], ["mypy"], ["lint-imports"])


def install(extras: str) -> None:
    pins = ROOT / "constraints.txt"
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + pins.read_bytes()).hexdigest()
    stamp = VENV / "installed.txt"
    if stamp.exists() and stamp.read_text() in (wanted + extras, wanted + "[dev]"):
        return
    print(
        f"Setting up Moot in {VENV}. This happens once, and takes a minute or two.", file=sys.stderr
    )
    if subprocess.call([sys.executable, "-m", "venv", VENV], stdout=sys.stderr):
        sys.exit("Python could not make a virtual environment. On Debian, install python3-venv.")
    pip = [SCRIPTS / "python", "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    if subprocess.call([*pip, "-c", pins, "-e", f".{extras}"], cwd=ROOT, stdout=sys.stderr):
        sys.exit("The install failed, for the reason above. Fix that and run this again.")
    stamp.write_text(wanted + extras)


def main(arguments: list) -> int:
    command, rest = (arguments[0], arguments[1:]) if arguments else ("--help", [])
    install("[dev]" if command in ("test", "lint") else "")
    if command == "lint":
        return max(subprocess.call([SCRIPTS / tool, *flags], cwd=ROOT) for tool, *flags in LINTERS)
    if command == "test":
        return subprocess.call([SCRIPTS / "pytest", "-n", "3", *rest], cwd=ROOT)
    moot = [str(SCRIPTS / "moot"), command, *rest]
    if os.name != "nt":
        os.execv(moot[0], moot)  # So that signals reach Moot itself.
    return subprocess.call(moot)


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036 - an older Python deserves a clear message.
        sys.exit("Moot needs Python 3.11 or newer.")
    sys.exit(main(sys.argv[1:]))
