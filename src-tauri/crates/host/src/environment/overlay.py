"""Makes a virtual environment for one worktree on top of the environment that runs this.

The overlay sees every package of that environment, but whatever those take from the user's
checkout comes from the worktree. What is installed into it stays in it.

It prints one line once it runs, and then the overlay's folder. It works from Python 3.8.
"""
import sys

# The current folder is the worktree, whose modules must not replace the standard library's.
sys.path[:] = [entry for entry in sys.path if entry]
print("running", flush=True)

import json, os, re, shlex, shutil, site, sysconfig, venv, zlib
from pathlib import Path
from urllib.parse import unquote, urlparse

checkout, worktree, parent, found_in = map(Path, sys.argv[1:])
checkout = checkout.resolve()
is_virtual = sys.prefix != sys.base_prefix
sites = [site.getusersitepackages()] if site.ENABLE_USER_SITE else []
sites += site.getsitepackages()
sites = [Path(entry) for entry in sys.path if entry in sites and os.path.isdir(entry)]

identity = os.fsencode(f"{sys.prefix} {sys.version} {worktree} {parent}")
overlay = parent / f"python-{zlib.crc32(identity):08x}"
scripts = overlay / ("Scripts" if os.name == "nt" else "bin")
python = shlex.quote((scripts / "python").as_posix())


def moved(path):
    """The worktree's counterpart of a path in the checkout. The environment itself may be there."""
    real = Path(os.path.realpath(path))
    within = [real, *real.parents]
    own = [folder.resolve() for folder in [Path(sys.prefix), *sites]]
    if checkout not in within or any(it in within and checkout in it.parents for it in own):
        return str(path)
    return str(worktree / real.relative_to(checkout))


def moved_in_code(code):
    def replace(literal):
        path = literal[2].replace("\\\\", "\\")
        return repr(moved(path)) if moved(path) != path else literal[0]

    return re.sub(r"""(['"])((?:/|[A-Z]:\\).*?)\1""", replace, code)


def read(path):
    return path.read_text("utf-8", "surrogateescape")


def write(path, text):
    path.write_bytes(text.encode("utf-8", "surrogateescape"))


def copies_of_checkout(folder):
    """The sources of what `pip install .` copied, which have to come before that copy."""
    for record in folder.glob("*.dist-info/direct_url.json"):
        origin = json.loads(read(record))
        path = re.sub(r"^/(?=[A-Z]:)", "", unquote(urlparse(origin["url"]).path))
        if "dir_info" in origin and not origin["dir_info"].get("editable") and moved(path) != path:
            yield moved(Path(path, "src") if Path(path, "src").is_dir() else path)


def path_files(folder, own_site):
    """Python reads no .pth file in a folder that is only on its path, so each is written again."""
    yield [*copies_of_checkout(folder), str(folder)]
    for file in sorted(folder.glob("[!.]*.pth")):
        lines = []
        for line in read(file).splitlines():
            if line.startswith(("import ", "import\t")):
                line = line.replace("sys._getframe(1).f_locals['sitedir']", repr(str(folder)))
                lines.append(moved_in_code(line))
            elif line.strip() and not line.startswith("#"):
                entry = folder / line.rstrip()
                lines.append(moved(entry))
                # `setup.py develop` keeps a package's metadata beside its sources, untracked.
                for info in entry.glob("*.egg-info") if lines[-1] != str(entry) else []:
                    shutil.copytree(info, own_site / info.name, dirs_exist_ok=True)
        yield lines


def link_packages():
    own_site = next(overlay.glob("[Ll]ib/**/site-packages"))
    for earlier in own_site.glob("zz-reprise-*.pth"):
        earlier.unlink()
    files = [lines for folder in sites for lines in path_files(folder, own_site)]
    for number, lines in enumerate(files):
        write(own_site / f"zz-reprise-{number:03}.pth", "\n".join(lines) + "\n")
    for finder in [file for folder in sites for file in folder.glob("_*.py")]:
        code = read(finder)
        if moved_in_code(code) != code and not (own_site / finder.name).exists():
            write(own_site / finder.name, moved_in_code(code))


def is_own_script(file):
    """Whether it starts this interpreter, directly or by pip's line for a path with spaces."""
    with file.open("rb") as stream:
        head = os.fsdecode(stream.read(1024))
    named = re.match(r"""#!/bin/sh\n'''exec' ["']?(/.*?)["']? "\$0"|#! ?(/\S+)""", head)
    if not named:
        return False
    named, own = Path(named[1] or named[2]), Path(sys.executable)
    is_same_program = named.resolve() == own.resolve()
    if is_virtual:
        return is_same_program and named.parent.resolve() == own.parent.resolve()
    # The interpreter of a tool's own environment is a link to this one.
    return is_same_program and not (named.parent.parent / "pyvenv.cfg").exists()


def add_script(name, text):
    if not os.path.lexists(scripts / name):
        write(scripts / name, text)
        (scripts / name).chmod(0o755)


def link_scripts():
    folders = [Path(sys.executable).parent, Path(sysconfig.get_path("scripts"))]
    if site.ENABLE_USER_SITE:
        folders.insert(0, Path(site.getuserbase(), "bin"))
    folders = [folder for folder in dict.fromkeys(folders) if folder.is_dir()]
    for file in [file for folder in folders for file in folder.iterdir()]:
        is_new = not os.path.lexists(scripts / file.name)
        if not (is_new and file.is_file() and os.access(file, os.R_OK | os.X_OK)):
            continue
        original = shlex.quote(file.as_posix())
        if os.name == "nt":
            # A launcher is a zip file that Python can run.
            if file.suffix == ".exe" and b"__main__.py" in file.read_bytes()[-1024:]:
                add_script(file.stem, f'#!/bin/sh\nexec {python} {original} "$@"\n')
        elif not is_virtual:
            # A program that comes earlier on PATH keeps its place, and conda has to find its own root.
            is_found = is_own_script(file) and shutil.which(file.name)
            if is_found and Path(is_found).parent in [*folders, found_in]:
                if not file.name.startswith(("conda", "mamba")):
                    add_script(file.name, f'#!/bin/sh\nexec {python} {original} "$@"\n')
        elif is_own_script(file):
            start = f"#!/bin/sh\n'''exec' {python} \"$0\" \"$@\"\n' '''\n"
            code = re.sub(r"\A#!.*\n('''exec'.*\n' '''.*\n)?", "", read(file))
            add_script(file.name, start + moved_in_code(code))
        elif not file.name.startswith(("activate", "python")):
            # A program such as ruff. It is no link, which an install would write through.
            add_script(file.name, f'#!/bin/sh\nexec {original} "$@"\n')


if not (overlay / "reprise-overlay").exists():
    venv.create(overlay, clear=True, symlinks=os.name != "nt")
    (overlay / "reprise-overlay").touch()
link_packages()
link_scripts()
sys.stdout.buffer.write(os.fsencode(overlay))
