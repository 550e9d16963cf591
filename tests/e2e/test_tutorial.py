"""Follows docs/plugin-tutorial.md, step by step."""

import re

from harness import BUILD, ROOT
from installing import USERS_ENVIRONMENT, attempt, run

PAGE = (ROOT / "docs/plugin-tutorial.md").read_text()
BLOCKS = re.findall(r"(?:<!-- ([^\n]+) -->\n)?```(\w+)\n(.*?)```", PAGE, re.DOTALL)
STRICT = {
    "PATH": f"{BUILD}/bin:{USERS_ENVIRONMENT['PATH']}",
    "CFLAGS": "-std=c11 -O1 -Wall -Wextra -Wpedantic -Wconversion -Werror",
}


def test_the_tutorial_works_as_written(tmp_path):
    folder, written, printed = tmp_path, set(), ""
    for name, language, text in BLOCKS:
        if language == "sh":
            printed += run("sh", "-e", "-c", text, cwd=folder, env=STRICT)
            folder = tmp_path / "logfmt"
        elif "." in name or "/" in name:
            with (folder / name).open("a" if name in written else "w") as file:
                file.write(text)
            written.add(name)
    assert written == {"logfmt.c", "logfmt.json", "test/input", "test/job.sql", "test/expected"}
    assert printed.count("0 skipped, 0 failed") == 2
    assert (tmp_path / "jobs/plugins/logfmt.so").read_bytes() == (folder / "logfmt.so").read_bytes()

    source = (folder / "logfmt.c").read_text()
    faulty = source.replace(" && close + 1 < line->end", "")
    assert faulty != source
    (folder / "logfmt.c").write_text(faulty)
    failed = attempt("make", "test", cwd=folder, env=STRICT | {"ASAN_OPTIONS": "handle_segv=0"})
    [shown] = [text for name, _, text in BLOCKS if name == "with a fault"]
    assert failed.returncode != 0
    assert shown in failed.stdout
    job = run("weir", "run", "-q", "--plugin-path", ".", "test/job.sql", cwd=folder, env=STRICT)
    assert set((folder / "test/expected").read_text().splitlines()) <= set(job.splitlines())
