"""Calls one hook of a project's build back end (PEP 517 and PEP 660).

An installer does the same, but takes a second to start, and this runs for every
tree. Usage: fixmine_backend.py requires|metadata|editable BACKEND_AS_JSON BUILD_FOLDER VENV
"""

from __future__ import annotations

import configparser
import email
import importlib
import json
import os
import shutil
import sys
import tempfile
import zipfile
from pathlib import Path
from typing import Any

BUILD = Path(sys.argv[3])
PYTHON = sys.argv[4] + "/bin/python"
OUTPUT = Path("/exchange/output")


def load(name: str, path: list[str] | None) -> Any:
    sys.path[:1] = [os.path.abspath(folder) for folder in path or []]
    module, _, attribute = name.partition(":")
    backend: Any = importlib.import_module(module)
    return getattr(backend, attribute) if attribute else backend


def kind(backend: Any) -> str:
    return "editable" if hasattr(backend, "build_editable") else "wheel"


def unpack(backend: Any, into: Path) -> None:
    """Builds the project. A back end too old for editable wheels gives a plain one, of this same tree."""
    folder = tempfile.mkdtemp()
    wheel = getattr(backend, "build_" + kind(backend))(folder)
    with zipfile.ZipFile(os.path.join(folder, wheel)) as archive:
        archive.extractall(into)


def requires(backend: Any) -> list[str]:
    hook = getattr(backend, "get_requires_for_build_" + kind(backend), None)
    return [str(line) for line in hook()] if hook else []


def metadata(backend: Any) -> list[str]:
    folder = Path(tempfile.mkdtemp())
    hook = getattr(backend, "prepare_metadata_for_build_" + kind(backend), None)
    if hook:
        hook(str(folder))
    else:
        unpack(backend, folder)
    text = next(folder.glob("*.dist-info/METADATA")).read_text(encoding="utf-8")
    return [f"{key}: {value}" for key, value in email.message_from_string(text).items()]


def write_script(name: str, body: bytes) -> None:
    script = BUILD / "bin" / name
    script.write_bytes(body)
    script.chmod(0o755)


def editable(backend: Any) -> list[str]:
    site = BUILD / "site"
    unpack(backend, site)
    (BUILD / "bin").mkdir(exist_ok=True)
    shebang = f"#!{PYTHON}\n".encode()
    for library in [*site.glob("*.data/purelib"), *site.glob("*.data/platlib")]:
        shutil.copytree(library, site, dirs_exist_ok=True)
    for script in site.glob("*.data/scripts/*"):
        body = script.read_bytes()
        write_script(script.name, shebang + body.partition(b"\n")[2] if body.startswith(b"#!python") else body)
    points = configparser.ConfigParser(delimiters=("=",), interpolation=None)
    points.optionxform = str  # type: ignore[assignment, method-assign]
    points.read(site.glob("*.dist-info/entry_points.txt"), encoding="utf-8")
    for section in {"console_scripts", "gui_scripts"} & set(points.sections()):
        for name, target in points.items(section):
            module, _, function = (part.strip() for part in target.partition("[")[0].partition(":"))
            code = f"import sys\nfrom {module} import {function.partition('.')[0]}\n"
            code += f"if __name__ == '__main__':\n    sys.exit({function}())\n"
            write_script(name, shebang + code.encode())
    return []


def main() -> None:
    step = {"requires": requires, "metadata": metadata, "editable": editable}[sys.argv[1]]
    description = json.loads(sys.argv[2])
    OUTPUT.write_text(json.dumps(step(load(description["name"], description["path"]))))


if __name__ == "__main__":
    main()
