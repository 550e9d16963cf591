"""The files in contrib/ that deploy and watch weir, held to the built program."""

import json
import re
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from daemon_rig import Daemon
from harness import PROGRAM, ROOT, wait_for
from tools import promtool

CONTRIB = ROOT / "contrib"
RULES = CONTRIB / "prometheus/alerts.yml"
RULE_TESTS = CONTRIB / "prometheus/alerts_test.yml"
FLAG = r"(?<![\w-])--?[A-Za-z][\w-]*"


def output_of(*command, **options):
    """Standard output, of a command that must succeed without a warning."""
    done = subprocess.run(command, capture_output=True, text=True, timeout=60, **options)
    assert (done.returncode, done.stderr) == (0, ""), done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def usage():
    """The commands and the flags that `weir --help` has."""
    text = output_of(PROGRAM, "--help")
    commands = set(re.findall(r"^  weir ([\w-]+)", text, re.MULTILINE))
    flags = set(re.findall(FLAG, text))
    assert "run" in commands
    assert {"-D", "--state-dir"} <= flags
    return commands, flags


def test_systemd_takes_the_unit_and_finds_it_hardened(tmp_path):
    unit = tmp_path / "weir.service"
    text = (CONTRIB / "systemd/weir.service").read_text()
    unit.write_text(text.replace("/usr/bin/weir", str(PROGRAM)))
    output_of("systemd-analyze", "verify", "--man=no", "--recursive-errors=no", unit)
    output_of("systemd-analyze", "security", "--offline=true", "--threshold=15", unit)


def test_the_kubernetes_jobs_pass_their_check(weir):
    shutil.copytree(CONTRIB / "kubernetes/jobs", weir.folder / "jobs")
    secret = weir.write("secrets/kafka-password", "not-a-real-one")
    catalog = weir.folder / "jobs/catalog/orders.sql"
    catalog.write_text(catalog.read_text().replace("/run/secrets/weir", str(secret.parent)))
    weir.succeeds("check", "jobs")


def test_each_alert_rule_passes_a_test_of_its_own():
    output_of(promtool(), "check", "rules", "--lint-fatal", RULES)
    output_of(promtool(), "test", "rules", RULE_TESTS)
    tested = re.findall(r"alertname: (\w+)", RULE_TESTS.read_text())
    assert set(re.findall(r"- alert: (\w+)", RULES.read_text())) == set(tested)


def test_the_daemon_serves_each_metric_and_state_that_a_rule_names(weir):
    weir.write(
        "conf/job.sql",
        """SET 'weir.max-memory' = '1GB';
        CREATE TABLE t (n INT)
        WITH ('connector' = 'datagen', 'rows-per-second' = '10', 'number-of-rows' = '100000');
        CREATE TABLE void (n INT) WITH ('connector' = 'blackhole');
        INSERT INTO void SELECT * FROM t;""",
    )
    daemon = Daemon(weir, "--metrics-listen", "127.0.0.1:0")
    rules = RULES.read_text()
    states = "|".join(re.findall(r'state=~"(.*?)"', rules)).split("|")
    named = {*re.findall(r"weir_\w+", rules), *(f'state="{state}"' for state in states)}

    def served():
        return set(re.findall(r'(?m)^weir_\w+|state="\w+"', daemon.get("/metrics")[1]))

    wait_for(lambda: named <= served(), f"samples of {sorted(named)}", timeout=20)
    daemon.stop()


def test_the_man_page_renders_cleanly_with_every_command_and_flag(usage):
    commands, flags = usage
    page = output_of("groff", "-man", "-ww", "-Tascii", "-P-cbou", CONTRIB / "man/weir.1")
    headings = "\n".join(re.findall(r"(?<=\n) {7}\S.*", page.split("\nCOMMANDS")[1]))
    assert commands == set(re.findall(r"^ +weir ([\w-]+)", headings, re.MULTILINE))
    assert flags == set(re.findall(FLAG, headings))


def bash_offers(line, folder):
    """What a tab at the end of the line offers."""
    script = """
        source "$0"
        [[ $(complete -p weir) =~ -F\\ ([a-z_]+) ]]
        COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
        "${BASH_REMATCH[1]}" weir "${@: -1}" "${@: -2:1}"
        printf '%s\\n' "${COMPREPLY[@]}"
    """
    completion = CONTRIB / "completion/weir.bash"
    offers = output_of("bash", "-c", script, completion, *line.split(" "), cwd=folder)
    return set(offers.splitlines()) - {""}


@pytest.mark.parametrize(
    ("line", "offers"),
    [
        ("weir r", {"run", "reset"}),
        ("weir run ", {"my job.sql", "more"}),
        ("weir -v check my", {"my job.sql"}),
        ("weir schema m", {"my job.sql", "more", "message.proto"}),
        ("weir status ", {"more"}),
        ("weir status --w", {"--watch"}),
        ("weir check --w", set()),
        ("weir run --state-dir ", {"more"}),
        ("weir run --log-format = j", {"json"}),
        ("weir run --alert-interval ", set()),
    ],
)
def test_bash_completes(weir, line, offers):
    for name in ["my job.sql", "message.proto", "more/other.sql"]:
        weir.write(name, "")
    assert bash_offers(line, weir.folder) == offers


def test_bash_offers_every_command_and_flag(usage, tmp_path):
    commands, flags = usage
    assert bash_offers("weir ", tmp_path) == commands
    lines = ["weir --", *(f"weir {command} --" for command in commands)]
    offered = set().union(*(bash_offers(line, tmp_path) for line in lines))
    assert offered == {flag for flag in flags if flag.startswith("--")}


def test_zsh_knows_every_command_and_flag(usage):
    commands, flags = usage
    text = (CONTRIB / "completion/_weir").read_text()
    assert commands == set(re.findall(r"""^  ['"]([\w-]+):""", text, re.MULTILINE))
    assert flags == set(re.findall(rf"""(?<=['"{{,)]){FLAG}""", text))


def test_fish_knows_every_command_and_flag(usage):
    commands, flags = usage
    text = (CONTRIB / "completion/weir.fish").read_text()
    assert commands == set(re.findall(r"\$first -a ([\w-]+)", text))
    known = re.findall(r" -[sl] ([\w-]+)(?= -)", text)
    assert flags == {("-" if len(name) == 1 else "--") + name for name in known}


@pytest.fixture
def webhook():
    """The URL of a chat's webhook, and the list of what is posted to it."""
    posts = []

    class Chat(BaseHTTPRequestHandler):
        def do_POST(self):
            posts.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(204 if self.path == "/hook" else 404)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Chat) as server:
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        yield f"http://127.0.0.1:{server.server_port}/hook", posts
        server.shutdown()


def test_the_alert_program_posts_a_daemons_alert(weir, webhook):
    url, posts = webhook
    weir.write("conf/orders.sql", "SELECT * FROM nowhere")
    program = CONTRIB / "alerts/webhook.py"
    daemon = Daemon(weir, "--alert-command", program, env={"WEIR_ALERT_URL": url, "no_proxy": "*"})
    wait_for(lambda: posts, "the alert")
    assert re.match(r"\w+: weir job orders on .*nowhere", posts[0]["text"])
    daemon.stop()


def test_the_alert_program_reports_a_refusal_without_the_url(webhook):
    url, posts = webhook
    done = subprocess.run(
        [sys.executable, CONTRIB / "alerts/webhook.py"],
        input=json.dumps({"event": "failed", "job": "a", "host": "h", "message": "<!all>"}),
        env={"WEIR_ALERT_URL": f"{url}/token"},
        capture_output=True,
        text=True,
    )
    assert posts == [{"text": "failed: weir job a on h: &lt;!all&gt;"}]
    assert done.returncode == 1
    assert done.stderr == "cannot post the alert: HTTP Error 404: Not Found\n"
