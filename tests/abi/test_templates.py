"""Plugins that were built against the frozen headers work in today's host."""

import os
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from frozen import FROZEN
from surface import output_of

BUILD = Path(os.environ.get("WEIR_BUILD", FROZEN.parents[2] / "build"))
KINDS = ["format", "function", "sink", "source"]


def scaffold(kind, folder):
    shutil.copytree(FROZEN / "templates" / kind, folder)
    for file in [path for path in folder.rglob("*") if path.is_file()]:
        text = file.read_text().replace("@NAME@", "plugin").replace("@IDENTIFIER@", "frozen")
        file.write_text(text)


def build(folder):
    libraries = output_of("pkg-config", "--libs", BUILD / "lib/pkgconfig/weir-sdk.pc")
    flags = [f"-I{FROZEN}/include", "-shared", "-fPIC", "-fvisibility=hidden"]
    output_of(
        "cc", *flags, folder / "plugin.c", *shlex.split(libraries), "-o", folder / "plugin.so"
    )
    output_of("chmod", "-R", "o-w", folder)


@pytest.mark.parametrize("kind", KINDS)
def test_a_frozen_template_passes_its_own_test(kind, tmp_path):
    folder = tmp_path / kind
    scaffold(kind, folder)
    build(folder)

    out = folder / "test/out"
    out.mkdir()
    with (out / "printed").open("w") as printed:
        command = [BUILD / "bin/weir", "run", "--plugin-path", folder, folder / "test/job.sql"]
        subprocess.run(command, stdout=printed, check=True, timeout=120)
    results = [file.read_text() for file in sorted(out.glob("[!.]*"))]
    assert "".join(results) == (folder / "test/expected").read_text()
