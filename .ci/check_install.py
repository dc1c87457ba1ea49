"""Installs Moot into a clean environment outside the checkout, and uses it there.

python3 .ci/check_install.py [wheel|git] [--model SPEC]

The environment gets the Python that runs this. `git` installs the last commit from a git URL, with
the newest versions of its dependencies; `wheel` uses the pinned ones.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import venv
import zipfile
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

ROOT = Path(__file__).resolve().parents[1]
TINY = "local:HuggingFaceTB/SmolLM2-135M-Instruct"


def output(*command, **more):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **more).stdout


def install(source, folder):
    venv.create(folder / "env", with_pip=True)
    scripts = folder / "env" / ("Scripts" if os.name == "nt" else "bin")
    pip = [scripts / "python", "-m", "pip", "--quiet", "--disable-pip-version-check"]
    if source == "git":
        output(*pip, "install", f"git+{ROOT.as_uri()}")
        return scripts / "moot"
    output(*pip, "wheel", "--no-deps", "--wheel-dir", folder, ROOT)
    [wheel] = folder.glob("*.whl")
    tracked = output("git", "ls-files", "moot", cwd=ROOT / "src").splitlines()
    with zipfile.ZipFile(wheel) as archive:
        missing = set(tracked) - set(archive.namelist())
    assert tracked and not missing, f"The wheel lacks {sorted(missing)}."
    output(*pip, "install", "--constraint", ROOT / "constraints.txt", wheel)
    return scripts / "moot"


def deliberate(moot, *arguments):
    verdict = json.loads(output(moot, *arguments, "--json", "--quiet"))
    assert verdict["status"] in ("decided", "needs_human") and verdict["final_vote"], verdict
    print(f"{verdict['protocol']}: {verdict['status']}, {verdict['final_vote']}", flush=True)
    for notice in verdict["notices"]:
        print(f"  {notice}")
    return verdict["run_id"]


def browse(moot, paths):
    """Each page, and every script, style and picture that it names."""
    command, direct = [moot, "serve", "--port", "0", "--plain-logs"], build_opener(ProxyHandler({}))
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = next(line for line in server.stderr if "Serving at" in line).split()[-1]
            pages = "".join(direct.open(address + path).read().decode() for path in paths)
            assets = set(re.findall(r'"(/static/[^"]+)"', pages))
            assert assets and all(direct.open(address + path).read() for path in assets)
        finally:
            server.terminate()
    print(f"web: {len(paths)} pages and {len(assets)} files")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", nargs="?", choices=["wheel", "git"], default="wheel")
    parser.add_argument("--model", default=TINY)
    given = parser.parse_args()
    for name in [name for name in os.environ if name.startswith(("MOOT_", "PYTHON"))]:
        del os.environ[name]
    with tempfile.TemporaryDirectory() as name:
        moot = install(given.source, Path(name))
        os.chdir(name)
        os.environ["MOOT_HOME"] = str(Path(name, "home"))
        panel = ("--model", given.model, "--seed", "1")
        runs = [
            deliberate(moot, "ask", "Should we test our backups?", "--motion", "--seats=3", *panel),
            deliberate(moot, "jury", "example", "--max-statements=6", *panel),
        ]
        assert "<svg" in output(moot, "export", "last", "--format", "html", encoding="utf-8")
        browse(moot, ["/", "/jury", "/history", "/stats", *(f"/runs/{run}" for run in runs)])
        os.chdir(ROOT)
    print(f"Moot works from a {given.source} install on Python {sys.version.split()[0]}.")


if __name__ == "__main__":
    main()
