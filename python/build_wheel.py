"""Usage: python3 build_wheel.py VERSION PROGRAM PLATFORM FOLDER

Writes a wheel of the package that also installs PROGRAM as govgrind. PLATFORM is as Go spells it: linux/amd64.
"""

from __future__ import annotations

import base64
import hashlib
import re
import sys
import zipfile
from pathlib import Path

HERE = Path(__file__).resolve().parent

# The program is static, so it suits glibc and musl alike.
PLATFORMS = {
    "linux/amd64": ("manylinux_2_17_x86_64", "musllinux_1_1_x86_64"),
    "linux/arm64": ("manylinux_2_17_aarch64", "musllinux_1_1_aarch64"),
}

METADATA = """Metadata-Version: 2.1
Name: govgrind
Version: {version}
Summary: Exact instruction counts for commands, snippets and benchmarks
License: Apache-2.0
Requires-Python: >=3.8
Description-Content-Type: text/markdown

"""


def python_version(version: str) -> str:
    """Spells a release as Python's packages do: 1.2.0-rc.1 is 1.2.0rc1, and another suffix becomes a local part."""
    release, _, suffix = version.replace("+", "-").partition("-")
    if re.fullmatch(r"(alpha|beta|rc)\.?\d+", suffix):
        return release + suffix.replace("alpha", "a").replace("beta", "b").replace(".", "")
    return release + ("+" + suffix.replace("-", ".") if suffix else "")


def build(version: str, program: Path, platform: str, folder: Path) -> Path:
    name, tags = f"govgrind-{python_version(version)}", PLATFORMS[platform]
    package = sorted(path for path in (HERE / "govgrind").iterdir() if path.suffix in (".py", ".typed"))
    files = {f"govgrind/{path.name}": path.read_bytes() for path in package}
    files[f"{name}.data/scripts/govgrind"] = program.read_bytes()
    info = f"{name}.dist-info/"
    files[info + "LICENSE"] = (HERE.parent / "LICENSE").read_bytes()
    description = (HERE.parent / "README.md").read_bytes()
    files[info + "METADATA"] = METADATA.format(version=python_version(version)).encode() + description
    wheel = [
        "Wheel-Version: 1.0",
        "Generator: govgrind",
        "Root-Is-Purelib: false",
        *(f"Tag: py3-none-{t}" for t in tags),
    ]
    files[info + "WHEEL"] = "".join(line + "\n" for line in wheel).encode()
    record = ""
    for path, content in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
        record += f"{path},sha256={digest},{len(content)}\n"
    files[info + "RECORD"] = f"{record}{info}RECORD,,\n".encode()
    target = folder / f"{name}-py3-none-{'.'.join(tags)}.whl"
    with zipfile.ZipFile(target, "w") as archive:
        for path, content in files.items():
            entry = zipfile.ZipInfo(path)
            entry.external_attr = (0o100755 if "/scripts/" in path else 0o100644) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return target


if __name__ == "__main__":
    if len(sys.argv) != 5 or sys.argv[3] not in PLATFORMS:
        sys.exit(__doc__)
    build(sys.argv[1], Path(sys.argv[2]), sys.argv[3], Path(sys.argv[4]))
