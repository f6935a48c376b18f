"""Runs the action's steps and the nightly recipe's, against a local repository and a mock API on loopback.

Usage: workflows_test.py, with BENCH_HOST and FIXTURES set to the program and to the directory of the fixture plugins.
"""

import json
import os
import subprocess
import tempfile
import threading
import unittest
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import yaml

ROOT = Path(__file__).resolve().parents[2]
ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
NIGHTLY_STEPS = yaml.safe_load((ROOT / "examples/ci/nightly.yml").read_text())["jobs"]["measure"]["steps"]


class CommentsHandler(BaseHTTPRequestHandler):
    """The comments of pull request 5 of owner/project, in `server.comments`."""

    def handle_request(self):
        url, comments = urlsplit(self.path), self.server.comments
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}").get("body", "")
        route = (self.command, url.path.removeprefix("/repos/owner/project/issues/"))
        status, response = 200, {}
        if self.headers["Authorization"] != "Bearer secret" or len(body) > 65536:
            status = 403
        elif route == ("GET", "5/comments"):
            page, size = (int(parse_qs(url.query)[name][0]) for name in ["page", "per_page"])
            numbered = [{**comment, "id": index} for index, comment in enumerate(comments)]
            response = numbered[(page - 1) * size : page * size]
        elif route == ("POST", "5/comments"):
            comments.append({"user": {"login": "github-actions[bot]"}, "body": body})
        elif self.command == "PATCH":
            comments[int(route[1].removeprefix("comments/"))]["body"] = body
        else:
            status = 404
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(response).encode())

    do_GET = do_POST = do_PATCH = handle_request

    def log_message(self, *arguments):
        pass


class StepTest(unittest.TestCase):
    def setUp(self):
        self.directory = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.project = self.directory / "project"
        (self.project / "build").mkdir(parents=True)
        (self.project / "build/bin").symlink_to(Path(os.environ["BENCH_HOST"]).parent)
        self.summary = self.directory / "summary.md"

    def run_step(self, step, context, **variables):
        """Runs a step with the expressions' values in `context`. Returns its status and its outputs."""
        output = self.directory / "output"
        for path in [output, self.summary]:
            path.write_text("")
        environment = {
            "PATH": f"{self.directory}:{self.project}/build/bin:{os.environ['PATH']}",
            "GITHUB_ACTION_PATH": ROOT,
            "GITHUB_OUTPUT": output,
            "GITHUB_STEP_SUMMARY": self.summary,
            **{name: self.directory for name in ["HOME", "RUNNER_TEMP"]},
            **{name: context[expression.strip("${} ")] for name, expression in step["env"].items()},
            **variables,
        }
        self.process = subprocess.run(
            ["bash", "-e", "-c", step["run"]], cwd=self.project, env=environment, capture_output=True, text=True
        )
        return self.process.returncode, dict(line.split("=", 1) for line in output.read_text().splitlines())


class ActionTest(StepTest):
    def run_action_step(self, index, inputs, context=(), **variables):
        inputs = {**{name: definition["default"] for name, definition in ACTION["inputs"].items()}, **inputs}
        context = {**{"inputs." + name: value for name, value in inputs.items()}, **dict(context)}
        return self.run_step(ACTION["runs"]["steps"][index], context, **variables)

    def test_no_script_holds_an_expression(self):
        for step in ACTION["runs"]["steps"] + NIGHTLY_STEPS:
            self.assertNotIn("${{", step.get("run", ""))

    def test_diff_fails_on_a_regression_and_writes_the_summary_once(self):
        git = ["git", "-C", self.project, "-c", "user.name=test", "-c", "user.email=test@example.com"]
        subprocess.run([*git, "init", "--quiet"], check=True)
        for version in ["v1", "v2"]:
            build = {"run": f"cp '{os.environ['FIXTURES']}'/$(cat version)/evolving.so .", "outputs": ["evolving.so"]}
            (self.project / "my bench.yaml").write_text(json.dumps({"build": build}))
            (self.project / "version").write_text(version)
            subprocess.run([*git, "add", "version", "my bench.yaml"], check=True)
            subprocess.run([*git, "commit", "--quiet", "--message", version], check=True)
        label = "$(touch injected) `touch injected`; *"
        arguments = f"--filter\nslower\n--max-time=1m\n\n--label\n{label}\n"
        status, outputs = self.run_action_step(1, {"config": "my bench.yaml", "arguments": arguments})
        self.assertEqual((status, outputs["status"]), (1, "1"), self.process.stderr)
        self.assertEqual(self.summary.read_text(), Path(outputs["markdown"]).read_text() + "\n")
        self.assertTrue(self.summary.read_text().startswith("### FAILED: 1 regressed"))
        self.assertEqual(json.loads(Path(outputs["json"]).read_text())["run"]["label"], label)

    def test_a_command_that_reports_nothing_fails_with_a_report_of_its_own(self):
        status, outputs = self.run_action_step(1, {"command": "run", "config": "absent.yaml"})
        self.assertEqual(status, 2)
        self.assertIn("FAILED: bench-host exited with status 2", Path(outputs["markdown"]).read_text())
        for inputs in [{"command": "prune"}, {"command": "run"}, {"base": "--help"}]:
            self.assertEqual(self.run_action_step(1, inputs), (2, {}))

    def test_the_comment_is_updated_in_place_and_never_fails_the_job(self):
        server = self.enterContext(HTTPServer(("127.0.0.1", 0), CommentsHandler))
        quotation = {"user": {"login": "someone"}, "body": "<!-- bench-host: default -->\nquoted"}
        server.comments = [dict(quotation) for _ in range(150)]
        threading.Thread(target=server.serve_forever).start()
        self.addCleanup(server.shutdown)
        report = self.directory / "report.md"

        def write_comment(text, inputs=()):
            report.write_text(text)
            context = {"github.event.pull_request.number": "5", "steps.measure.outputs.markdown": report}
            api = {"GITHUB_API_URL": f"http://127.0.0.1:{server.server_port}", "GITHUB_REPOSITORY": "owner/project"}
            self.assertEqual(self.run_action_step(2, {"token": "secret", **dict(inputs)}, context, **api)[0], 0)
            self.assertEqual(server.comments[:150], [quotation] * 150)
            return [comment["body"].split("\n", 1)[1] for comment in server.comments[150:]]

        self.assertEqual(write_comment("first\n"), ["first\n"])
        self.assertEqual(write_comment('"second" \\ $HOME\n'), ['"second" \\ $HOME\n'])
        [truncated] = write_comment("| row |\n" * 20_000 + "last line\n")
        self.assertTrue(truncated.endswith("| row |\n\nThe rest is in the step summary.\n\nlast line\n"))
        self.assertEqual(write_comment("other\n", {"comment-key": "arm"}), [truncated, "other\n"])
        self.assertEqual(write_comment("refused\n", {"token": "read-only"}), [truncated, "other\n"])
        self.assertIn("::warning::", self.process.stdout)


class NightlyTest(StepTest):
    def require_history(self, gh_script, start=""):
        (self.directory / "gh").write_text(f"#!/bin/sh\n{gh_script}\n")
        (self.directory / "gh").chmod(0o755)
        step = next(step for step in NIGHTLY_STEPS if step.get("id") == "history")
        context = {"github.token": "", "inputs.start": start, "inputs.recover": ""}
        return self.run_step(step, context, BENCH_HOST_DB="history.sqlite")

    def test_a_history_starts_only_on_request_and_only_if_the_cache_has_none(self):
        self.assertEqual(self.require_history("echo 0"), (1, {}))
        self.assertEqual(self.require_history("echo 3", start="true"), (1, {}))
        self.assertEqual(self.require_history("exit 1", start="true"), (1, {}))
        self.assertEqual(self.require_history("echo 0", start="true"), (0, {}))

    def test_a_restored_history_must_be_readable(self):
        (self.project / "go.txt").write_text("BenchmarkA 1 5 ns/op\n")
        arguments = [os.environ["BENCH_HOST"], "import", "go.txt", "--db", "history.sqlite"]
        subprocess.run(arguments, cwd=self.project, check=True, capture_output=True)
        self.assertEqual(self.require_history("exit 1"), (0, {"exists": "true"}))
        (self.project / "history.sqlite").write_text("damaged " * 100)
        self.assertEqual(self.require_history("exit 1"), (2, {}))


if __name__ == "__main__":
    unittest.main()
