"""A virtual environment for each contender, made once and kept."""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
PINS = ROOT / "constraints.txt"
PACKAGES = {
    "moot": ["--constraint", str(PINS), "--editable", str(ROOT)],
    "ag2": ["ag2[openai]==0.14.0"],
    "llm-council-core": ["llm-council-core==0.53.0"],
}


def python_for(package: str, envs: Path) -> Path:
    folder = envs.resolve() / package
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    files = (PINS, ROOT / "pyproject.toml") if package == "moot" else ()
    inputs = [repr(PACKAGES[package]).encode(), *(file.read_bytes() for file in files)]
    wanted = hashlib.sha256(b"".join(inputs)).hexdigest()
    stamp = folder / "installed.txt"
    if not (stamp.exists() and stamp.read_text() == wanted):
        print(f"Installing {package} in {folder}", file=sys.stderr)
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        pip = [python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
        subprocess.run([*pip, *PACKAGES[package]], check=True)
        stamp.write_text(wanted)
    return python


def variables_for(package: str, home: str) -> dict[str, str]:
    """No keys, proxies or settings get through. Only Moot needs a cache, for its embeddings."""
    kept = ["PATH", "SYSTEMROOT", "LANG"]
    homes = {"HOME": home, "USERPROFILE": home, "MOOT_HOME": home}
    if package == "moot":
        kept += ["HOME", "USERPROFILE", "XDG_CACHE_HOME", "HF_HOME", "HF_HUB_CACHE"]
        kept += ["MOOT_EMBEDDINGS_DIR"]
    return homes | {name: os.environ[name] for name in kept if name in os.environ}
