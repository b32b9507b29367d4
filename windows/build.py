"""Build the download for Windows, on Linux: `python windows/build.py [FOLDER]`.

It needs micromamba, for conda-forge's Python, and mingw-w64, for the launcher.
"""

import compileall
import json
import re
import shutil
import subprocess
import sys
import tomllib
from importlib.metadata import distributions
from pathlib import Path
from py_compile import PycInvalidationMode
from tempfile import TemporaryDirectory

HERE = Path(__file__).resolve().parent
MINGW = "x86_64-w64-mingw32-"
# Bytecode is made by the Python that runs this, so the download gets the same version.
PYTHON_VERSION = f"{sys.version_info.major}.{sys.version_info.minor}"
PYTHON_NAME = "python" + PYTHON_VERSION.replace(".", "")

# Python, what its standard library loads, and Microsoft's C and C++ runtimes. onnxruntime needs the last,
# which Windows comes without. Windows 10 prefers its own C runtime to ours, but Wine's lacks what numpy calls.
CONDA_PACKAGES = (
    *("python", "bzip2", "libexpat", "libffi", "liblzma", "libsqlite", "libzlib", "openssl"),
    *("ucrt", "vc14_runtime"),
)
LICENCE = re.compile(r"(?i)licen[cs]e|copying|thirdparty|info/metadata")  # some wheels name theirs only in the last
NEEDLESS = (
    *("api-ms-win-*", "concrt*", "vcamp*", "vccorlib*"),
    *("_ctypes_test.*", "_msi.*", "_test*", "_tkinter.*", "xxlimited*"),
    *(f"Lib/{name}" for name in ("distutils", "ensurepip", "idlelib", "lib2to3", "msilib", "pydoc_data", "venv")),
    *(f"Lib/{name}" for name in ("site-packages", "test", "tkinter", "turtle*", "**/__pycache__")),
    *(f"packages/**/{name}" for name in ("tests", "*.pyi", "*.pxd", "*.h", "*.c", "*.lib", "direct_url.json")),
    *(f"packages/onnxruntime/{name}" for name in ("datasets", "quantization", "tools", "transformers")),
    "packages/onnxruntime/capi/onnxruntime.dll",  # for programs in C; the Python module has its own copy
    *("packages/numpy/f2py", "packages/numpy/random/_examples"),
    "packages/bin",
)


def build(destination: Path) -> Path:
    version = tomllib.loads((HERE.parent / "pyproject.toml").read_text("utf-8"))["project"]["version"]
    with TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        top = scratch / "download"
        program = top / "program"
        add_python(program, scratch / "conda")
        add_packages(program)
        remove(program, *NEEDLESS)
        add_bytecode(program)
        add_launcher(top / "vttgrid.exe", scratch)
        (top / "Read me.txt").write_text((HERE / "Read me.txt").read_text("utf-8"), "utf-8", newline="\r\n")
        # Extract All makes a folder named after the zip, so there is none inside it.
        return Path(shutil.make_archive(str(destination / f"vttgrid-{version}-windows"), "zip", top))


def add_python(program: Path, conda: Path) -> None:
    source = ("--platform", "win-64", "--override-channels", "--channel", "conda-forge")
    run("micromamba", "create", "--yes", "--quiet", "--prefix", conda, *source, f"python={PYTHON_VERSION}")
    shutil.copytree(conda / "Lib", program / "Lib")
    records = (json.loads(file.read_bytes()) for file in conda.glob("conda-meta/*.json"))
    by_name = {record["name"]: record for record in records}
    for name in CONDA_PACKAGES:
        record = by_name[name]
        for file in map(conda.joinpath, record["files"]):
            if file.suffix in (".dll", ".pyd") or file == conda / "python.exe":
                shutil.copy(file, program)
        licences = Path(record["extracted_package_dir"], "info/licenses")
        if record["license"] != "blessing":  # SQLite's, which is in the public domain
            shutil.copytree(licences, program / "licences" / f"{name}-{record['version']}")
    # With this file, Python and its workers ignore PYTHONPATH, PYTHONHOME, the registry and the user's own packages.
    (program / f"{PYTHON_NAME}._pth").write_text(f"{PYTHON_NAME}.zip\n.\npackages\n", "utf-8")


def add_packages(program: Path) -> None:
    """vttgrid and all that it needs."""
    packages = program / "packages"
    wheels = ("--platform", "win_amd64", "--python-version", PYTHON_VERSION, "--only-binary", ":all:")
    # pip reads "only on Windows" by the system that it runs on, so it would leave out colorama.
    wanted = (HERE.parent, "colorama")
    run(sys.executable, "-m", "pip", "install", "--quiet", "--no-compile", "--target", packages, *wheels, *wanted)
    for package in distributions(path=[str(packages)]):
        for file in package.files or ():
            if LICENCE.search(str(file)) and file.suffix != ".py":
                copy = Path(program, "licences", f"{package.name}-{package.version}", *file.parts[1:])
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(packages / file, copy)


def add_bytecode(program: Path) -> None:
    """It is trusted without a look at the source's date, which unpacking changes."""
    library, unchecked = program / "Lib", PycInvalidationMode.UNCHECKED_HASH
    for folder in (library, program / "packages"):
        is_zipped = folder == library
        if not compileall.compile_dir(folder, quiet=1, legacy=is_zipped, stripdir=program, invalidation_mode=unchecked):
            sys.exit(f"{folder.name} could not be compiled")
    # Explorer unpacks one large file much faster than a thousand small ones.
    remove(library, "**/*.py")
    shutil.make_archive(str(program / PYTHON_NAME), "zip", library)
    shutil.rmtree(library)


def add_launcher(launcher: Path, scratch: Path) -> None:
    resources = scratch / "resources.o"
    run(MINGW + "windres", "--include-dir", HERE, HERE / "launcher.rc", resources)
    run(MINGW + "gcc", "-Os", "-s", "-Wall", "-Werror", "-o", launcher, HERE / "launcher.c", resources, "-lshlwapi")


def remove(folder: Path, *patterns: str) -> None:
    for pattern in patterns:
        for path in sorted(folder.glob(pattern), reverse=True):
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink()


def run(program: str, *arguments: str | Path) -> None:
    if not shutil.which(program):
        sys.exit(f"{program} is not installed; see CONTRIBUTING.md")
    subprocess.run([program, *arguments], check=True)


if __name__ == "__main__":
    print(build(Path(sys.argv[1]) if sys.argv[1:] else HERE.parent / "dist"))
