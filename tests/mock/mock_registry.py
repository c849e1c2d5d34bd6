#!/usr/bin/env python3
"""A package registry on loopback, for npm, cargo and pip.

    mock_registry.py WHEELS LOG

It prints its address, and ends when stdin closes. /npm/ and /cargo/ have one package, `greet`.
/wheels/ lists the folder WHEELS. Each download of a package is a line in LOG.
"""

from __future__ import annotations

import base64
import hashlib
import io
import json
import sys
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path


def archive(folder: str, files: dict[str, str]) -> bytes:
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        for name, text in files.items():
            entry = tarfile.TarInfo(f"{folder}/{name}")
            entry.size = len(text)
            tar.addfile(entry, io.BytesIO(text.encode()))
    return packed.getvalue()


def contents(url: str, wheels: Path) -> tuple[dict[str, bytes], dict[str, str]]:
    """The packages and the indexes, by their paths."""
    about = {"name": "greet", "version": "1.0.0"}
    tarball = archive("package", {"package.json": json.dumps(about), "index.js": ""})
    integrity = "sha512-" + base64.b64encode(hashlib.sha512(tarball).digest()).decode()
    release = {**about, "dist": {"tarball": f"{url}/npm/greet.tgz", "integrity": integrity}}
    manifest = "[package]\nname = 'greet'\nversion = '1.0.0'\nedition = '2021'\n"
    crate = archive("greet-1.0.0", {"Cargo.toml": manifest, "src/lib.rs": "pub fn greet() {}"})
    entry = {"name": "greet", "vers": "1.0.0", "deps": [], "features": {}}
    files = {f"/wheels/{wheel.name}": wheel.read_bytes() for wheel in wheels.glob("*.whl")}
    indexes = {
        "/npm/greet": json.dumps({"name": "greet", "versions": {"1.0.0": release}}),
        "/cargo/config.json": json.dumps({"dl": f"{url}/cargo/{{crate}}.crate"}),
        "/cargo/gr/ee/greet": json.dumps({**entry, "cksum": hashlib.sha256(crate).hexdigest()}),
        "/wheels/": "".join(f'<a href="{path}"></a>' for path in files),
    }
    return {**files, "/npm/greet.tgz": tarball, "/cargo/greet.crate": crate}, indexes


class Handler(BaseHTTPRequestHandler):
    packages: dict[str, bytes]
    indexes: dict[str, str]

    def log_message(self, format: str, *args: object) -> None:
        pass

    def do_GET(self) -> None:
        if body := self.packages.get(self.path):
            with open(sys.argv[2], "a") as log:
                print(self.path, file=log)
        elif not (body := self.indexes.get(self.path, "").encode()):
            return self.send_error(404)
        self.send_response(200)
        self.send_header("content-type", "text/html")
        self.send_header("content-length", str(len(body)))
        self.send_header("cache-control", "max-age=86400")
        self.end_headers()
        self.wfile.write(body)


if __name__ == "__main__":
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    address = f"http://127.0.0.1:{server.server_address[1]}"
    Handler.packages, Handler.indexes = contents(address, Path(sys.argv[1]))
    print(address, flush=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    sys.stdin.read()
