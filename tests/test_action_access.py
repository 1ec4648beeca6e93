"""The Action where git has no credentials, no trust in the workspace, or no repository."""

import base64
import os
import shutil
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from actions import (
    ENVIRONMENT,
    GATE,
    HUNGRY,
    RECORD,
    TOKEN,
    TOO_FEW_ROUNDS,
    Project,
    act,
    base_of,
    git,
    refusal,
)
from faults import script


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


class PrivateRepositories(BaseHTTPRequestHandler):
    """Git's own HTTP backend, for a client that has TOKEN."""

    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.headers.get_all("Authorization") != [authorization(TOKEN)]:
            self.wfile.write(b"HTTP/1.0 401 No\r\nWWW-Authenticate: Basic realm=test\r\n\r\n")
            return
        path, _, query = self.path.partition("?")
        request = {
            "GIT_PROJECT_ROOT": self.server.folder,
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
            "REMOTE_USER": "job",
            "REQUEST_METHOD": self.command,
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
        }
        command = ["git", "http-backend"]
        answer = subprocess.check_output(command, input=body, env=ENVIRONMENT | request)
        self.wfile.write(b"HTTP/1.0 200 OK\r\n" + answer)

    do_POST = do_GET


def authorization(token):
    return "Basic " + base64.b64encode(f"x-access-token:{token}".encode()).decode()


@pytest.fixture
def private(project):
    """The checkout and variables of a push's job, as persist-credentials: false leaves them."""
    with HTTPServer(("127.0.0.1", 0), PrivateRepositories) as server:
        server.folder = project.folder
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        url = f"http://127.0.0.1:{server.server_port}"
        try:
            env = project.event("push", before=project.push("x = 2\n"))
            env |= {"GITHUB_SHA": project.sha(), "GITHUB_SERVER_URL": url}
            checkout = project.checkout()
            git(checkout, "remote", "set-url", "origin", f"{url}/remote.git")
            yield checkout, env | {"no_proxy": "127.0.0.1", "GIT_TERMINAL_PROMPT": "0"}
        finally:
            server.shutdown()


def test_every_mode_reaches_a_private_origin_and_the_token_is_left_nowhere(project, private):
    checkout, env = private
    git(checkout, "config", "credential.helper", f"store --file {project.folder}/stored")
    note_environment = f"env >>{project.folder}/environments"
    (checkout / ".git/hooks").mkdir(exist_ok=True)
    script(checkout / ".git/hooks/pre-push", note_environment)
    command = f"sh -c '{note_environment}'"
    jobs = [
        act(checkout, env=env, **TOO_FEW_ROUNDS | {"build": command}),
        act(checkout, env=env, **RECORD | {"command": command}),
        act(checkout, env=env, mode="publish"),
    ]
    assert len(project.history()) == 1
    assert "INPUT_MODE=record" in (project.folder / "environments").read_text()
    assert not any(TOKEN in job.log for job in jobs)
    files = [path for path in project.folder.rglob("*") if path.is_file()]
    assert [path for path in files if TOKEN.encode() in path.read_bytes()] == []


def test_the_token_is_offered_only_to_the_jobs_own_server(private):
    checkout, env = private
    elsewhere = env | {"GITHUB_SERVER_URL": "https://github.invalid"}
    assert "could not read Username" in refusal(checkout, elsewhere)


def test_credentials_that_the_checkout_kept_come_first(project, private):
    checkout, env = private
    key = f"http.{env['GITHUB_SERVER_URL']}/.extraheader"
    git(checkout, "config", key, f"Authorization: {authorization(TOKEN)}")
    act(checkout, env=env, token="another", **RECORD)
    assert len(project.history()) == 1


def test_a_workspace_that_belongs_to_the_runners_user(project):
    if os.getuid():
        pytest.skip("only root can give a folder away")
    before = project.push(HUNGRY)
    checkout, env = project.checkout(), project.event("push", before=before)
    env |= {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "a.b", "GIT_CONFIG_VALUE_0": "kept"}
    os.chown(checkout, 1001, 1001)
    with pytest.raises(subprocess.CalledProcessError):
        git(checkout, "status")
    assert base_of(act(checkout, status=3, env=env, **TOO_FEW_ROUNDS)) == before
    act(checkout, env=env, **RECORD | {"command": "git config a.b"})
    assert project.history()[0]["labels"]["commit"] == project.sha()
    assert "site" in act(checkout, env=env, mode="publish").outputs


@pytest.mark.parametrize("inputs", [GATE, RECORD, {"mode": "publish"}])
def test_a_checkout_made_without_git_is_refused_with_the_way_out(project, inputs):
    checkout = project.checkout()
    shutil.rmtree(checkout / ".git")
    assert "install git before it" in act(checkout, status=2, **inputs).log
