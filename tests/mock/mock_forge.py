#!/usr/bin/env python3
"""A stand-in for the parts of GitHub's and GitLab's APIs that Reprise uses, for the real gh and glab.

    mock_forge.py FOLDER

Binds 127.0.0.1, prints its port, and ends with its stdin. It answers as GitLab under /api/v4, and
as GitHub elsewhere. FOLDER holds the bare repositories o/r.git and its fork me/r.git, which give
each pull request its head, its checks' results and its conflicts. Every list has pages of two.

FOLDER/facts.json is read on each request:
    "issues": [{"number", "title", "body", "label", "comments": ["..."]}]
    "checks": [{"name", "needs": "a file without which it fails", "log", "running": true}]
    "comments": [{"author", "text", "path", "line", "resolved": true, "reply": true}]
    "reviews": [{"author", "approves": false, "text"}]
    "ended": {"1": "merged"}            or "closed"
    "unknown": true                     the mergeability is not worked out yet
    "trouble": "login", "down", "portal", or {"limit": SECONDS} from the next request on
    "refuse": "a message"               no pull request can be opened
Only the user `writer` can write. A stranger's fork always has a pull request from the same branch.

It writes the pull requests to pulls.json, and each exchange to requests.jsonl and to $MOCK_FORGE_LOG.
"""

import json
import os
import re
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urlsplit

FOLDER = Path(sys.argv[1])
PROJECTS = {"o/r": 1, "me/r": 2}
PAGE = 2
PULLS, LIMIT, LOCK = [], {}, threading.Lock()


def git(project, *arguments):
    environment = {"PATH": os.environ["PATH"], "GIT_ALTERNATE_OBJECT_DIRECTORIES": str(FOLDER / "o/r.git/objects")}
    command = ["git", "-C", FOLDER / f"{project}.git", *arguments]
    return subprocess.run(command, capture_output=True, text=True, env=environment, check=False)


class Refusal(Exception):
    def __init__(self, status, message, **headers):
        self.reply = status, {"message": message}, {name.replace("_", "-"): str(it) for name, it in headers.items()}


class Forge:
    """What both forges share. Each method of a subclass with a route as its docstring answers that route."""

    def __init__(self, query, body):
        self.query, self.body, self.headers = query, body, {}
        self.facts = json.loads((FOLDER / "facts.json").read_text())

    def answer(self, method, path):
        trouble = self.facts.get("trouble")
        if trouble == "portal":
            return 200, "<html>Log in to the Wi-Fi</html>", {}
        if trouble in ("login", "down"):
            raise Refusal(*{"login": (401, "Bad credentials"), "down": (503, "Unavailable")}[trouble])
        if isinstance(trouble, dict) and time.time() < LIMIT.setdefault("end", int(time.time()) + trouble["limit"]):
            raise self.rate_limit(LIMIT["end"])
        for handler in vars(type(self)).values():
            found = callable(handler) and re.fullmatch(handler.__doc__ or "-", f"{method} {path}")
            if found:
                status = 201 if method == "POST" and path != "/graphql" else 200
                return status, handler(self, *map(unquote, found.groups())), self.headers
        raise Refusal(404, "Not Found")

    def paged(self, items):
        page = int(self.query.get("page", 1))
        if page * PAGE < len(items):
            self.headers["Link"] = f'<http://localhost/?page={page + 1}>; rel="next"'
        return items[(page - 1) * PAGE : page * PAGE]

    def listed(self, key):
        return list(enumerate(self.facts.get(key, []), 1))

    def open(self, source, into, branch, target, title, body, draft):
        if "refuse" in self.facts:
            raise Refusal(422, self.facts["refuse"])
        fields = {"source": source, "into": into, "branch": branch, "target": target}
        PULLS.append({"number": len(PULLS) + 1, **fields, "title": title, "body": body, "draft": draft})
        return PULLS[-1]

    def pull(self, into, number):
        pull = PULLS[int(number) - 1]
        if pull["into"] != into:
            raise Refusal(404, "Not Found")
        return pull

    def state(self, pull):
        return self.facts.get("ended", {}).get(str(pull["number"]), "open")

    def open_pulls(self, into):
        return [it for it in PULLS if it["into"] == into and self.state(it) == "open"]

    def head(self, pull):
        return git(pull["source"], "rev-parse", pull["branch"]).stdout.strip()

    def conflicts(self, pull):
        base = git(pull["into"], "rev-parse", pull["target"]).stdout.strip()
        return git(pull["source"], "merge-tree", "--write-tree", base, pull["branch"]).returncode == 1

    def result(self, check, commit):
        if check.get("running"):
            return "running"
        has_file = "needs" not in check or git(PULLS[-1]["source"], "cat-file", "-e", f"{commit}:{check['needs']}").returncode == 0
        return "passed" if has_file else "failed"

    def issue(self, number):
        found = [it for it in self.facts.get("issues", []) if it["number"] == int(number)]
        if not found:
            raise Refusal(404, "Not Found")
        return found[0]

    def matching(self, label, words):
        fits = lambda it: label in (None, it.get("label")) and all(word in it["title"] for word in words)
        return [it for it in self.facts.get("issues", []) if fits(it)]

    def threads(self):
        threads = []
        for number, comment in self.listed("comments"):
            if not comment.get("reply"):
                threads.append([])
            threads[-1].append((number, comment))
        return threads


class GitHub(Forge):
    def rate_limit(self, until):
        return Refusal(403, "API rate limit exceeded", X_RateLimit_Remaining=0, X_RateLimit_Reset=until)

    def show(self, pull):
        state, source = self.state(pull), pull["source"]
        return {
            "number": pull["number"],
            "html_url": f"http://github.localhost/{pull['into']}/pull/{pull['number']}",
            "state": "open" if state == "open" else "closed",
            "head": {"ref": pull["branch"], "sha": self.head(pull), "repo": {"id": PROJECTS[source]}},
            "base": {"ref": pull["target"]},
        }

    def show_issue(self, issue):
        return {
            **{key: issue.get(key) for key in ("number", "title", "body")},
            "state": "open",
            "comments": len(issue.get("comments", [])),
            "html_url": f"http://github.localhost/o/r/issues/{issue['number']}",
            "repository_url": "http://api.github.localhost/repos/o/r",
        }

    def repository(self, path):
        r"GET /repos/(o/r|me/r)"
        parent = {"parent": {"id": 1, "full_name": "o/r"}} if path == "me/r" else {}
        return {"id": PROJECTS[path], "full_name": path, **parent}

    def find(self, path):
        r"GET /repos/(\w+/r)/pulls"
        branch = self.query["head"].split(":", 1)[1]
        stranger = {"number": 99, "html_url": "http://github.localhost/x", "head": {"ref": branch, "repo": {"id": 9}}}
        return self.paged([stranger] + [self.show(it) for it in self.open_pulls(path) if it["branch"] == branch])

    def create(self, path):
        r"POST /repos/(\w+/r)/pulls"
        owner, branch = self.body["head"].split(":", 1)
        return self.show(self.open(f"{owner}/r", path, branch, *(self.body[key] for key in ("base", "title", "body", "draft"))))

    def edit(self, path, number):
        r"PATCH /repos/(\w+/r)/pulls/(\d+)"
        pull = self.pull(path, number)
        pull.update({{"base": "target"}.get(key, key): value for key, value in self.body.items()})
        return self.show(pull)

    def get(self, path, number):
        r"GET /repos/(\w+/r)/pulls/(\d+)"
        pull = self.pull(path, number)
        mergeable = None if self.facts.get("unknown") else not self.conflicts(pull)
        return {**self.show(pull), "merged": self.state(pull) == "merged", "mergeable": mergeable}

    def check_runs(self, commit):
        r"GET /repos/\w+/r/commits/(\w+)/check-runs"
        runs = []
        for number, check in self.listed("checks"):
            conclusion = {"passed": "success", "failed": "failure"}.get(self.result(check, commit))
            runs.append(
                {
                    "id": number,
                    "name": check["name"],
                    "status": "completed" if conclusion else "in_progress",
                    "conclusion": conclusion,
                    "html_url": f"http://github.localhost/o/r/runs/{number}",
                    "output": {"title": None, "summary": None, "text": None},
                    "app": {"slug": "github-actions"},
                }
            )
        return {"total_count": len(runs), "check_runs": self.paged(runs)}

    def statuses(self):
        r"GET /repos/\w+/r/commits/\w+/status"
        return {"state": "pending", "statuses": []}

    def log(self, number):
        r"GET /repos/\w+/r/actions/jobs/(\d+)/logs"
        if "log" not in self.facts["checks"][int(number) - 1]:
            raise Refusal(410, "Gone")
        self.headers["Location"] = f"http://logs.github.localhost/storage/{number}"
        return ""

    def stored_log(self, number):
        r"GET /storage/(\d+)"
        lines = [*self.facts["checks"][int(number) - 1]["log"].split("\n"), "##[error]Exit code 1.", "Cleaning up"]
        return "".join(f"2026-01-01T00:00:00.0000000Z {line}\n" for line in lines)

    def reviews(self):
        r"GET /repos/\w+/r/pulls/\d+/reviews"
        state = lambda it: "APPROVED" if it["approves"] else "CHANGES_REQUESTED"
        show = lambda n, it: {"node_id": f"R{n}", "user": {"login": it["author"]}, "state": state(it), "body": it.get("text", "")}
        return self.paged([show(*it) for it in self.listed("reviews")])

    def comments(self, path, number):
        r"GET /repos/(\w+/r)/pulls/(\d+)/comments"
        head, shown = self.head(self.pull(path, number)), []
        for thread in self.threads():
            first_id, first = thread[0]
            for own_id, comment in thread:
                place = {"path": first["path"], "original_line": first["line"], "original_commit_id": head, "side": "RIGHT"}
                reply = {"in_reply_to_id": first_id} if own_id != first_id else {}
                words = {"user": {"login": comment["author"]}, "body": comment["text"]}
                shown.append({"id": own_id, "node_id": f"C{own_id}", **words, **place, **reply})
        return self.paged(shown)

    def review_threads(self):
        r"POST /graphql"
        start, threads = int(self.body["variables"]["after"] or 0), self.threads()
        show = lambda n, it: {"isResolved": it.get("resolved", False), "comments": {"nodes": [{"id": f"C{n}"}]}}
        page = {
            "pageInfo": {"hasNextPage": start + PAGE < len(threads), "endCursor": str(start + PAGE)},
            "nodes": [show(*thread[0]) for thread in threads[start : start + PAGE]],
        }
        return {"data": {"repository": {"pullRequest": {"reviewThreads": page}}}}

    def permission(self, user):
        r"GET /repos/\w+/r/collaborators/([^/]+)/permission"
        return {"permission": "write" if user == "writer" else "read"}

    def search(self):
        r"GET /search/issues"
        words = self.query["q"].split()
        label = next((word[len("label:") :] for word in words if word.startswith("label:")), None)
        found = self.matching(label, [word for word in words if ":" not in word]) if "repo:o/r" in words else []
        return {"total_count": len(found), "items": self.paged([{**self.show_issue(it), "body": it["body"] or ""} for it in found])}

    def get_issue(self, number):
        r"GET /repos/o/r/issues/(\d+)"
        return self.show_issue(self.issue(number))

    def issue_comments(self, number):
        r"GET /repos/o/r/issues/(\d+)/comments"
        return self.paged([{"body": text} for text in self.issue(number)["comments"]])


class GitLab(Forge):
    USERS = {"writer": 1}

    def rate_limit(self, until):
        return Refusal(429, "Retry later", RateLimit_Reset=until)

    def path(self, project):
        return {str(number): path for path, number in PROJECTS.items()}.get(project, project)

    def user(self, name):
        return {"id": self.USERS.get(name, 2), "username": name}

    def show(self, pull):
        return {
            "iid": pull["number"],
            "web_url": f"http://gitlab.localhost/{pull['into']}/-/merge_requests/{pull['number']}",
            "state": self.state(pull).replace("open", "opened"),
            "source_project_id": PROJECTS[pull["source"]],
            "target_branch": pull["target"],
            "sha": self.head(pull),
        }

    def show_issue(self, issue):
        return {
            "iid": issue["number"],
            "title": issue["title"],
            "description": issue.get("body"),
            "state": "opened",
            "user_notes_count": len(issue.get("comments", [])),
            "web_url": f"http://gitlab.localhost/o/r/-/issues/{issue['number']}",
        }

    def project(self, path):
        r"GET /projects/(o%2Fr|me%2Fr)"
        parent = {"forked_from_project": {"id": 1, "path_with_namespace": "o/r"}} if path == "me/r" else {}
        return {"id": PROJECTS[path], "path_with_namespace": path, **parent}

    def find(self, project):
        r"GET /projects/([^/]+)/merge_requests"
        ours = [it for it in self.open_pulls(self.path(project)) if it["branch"] == self.query["source_branch"]]
        return self.paged([{"iid": 99, "source_project_id": 9}] + [self.show(it) for it in ours])

    def create(self, project):
        r"POST /projects/([^/]+)/merge_requests"
        body, title = self.body, self.body["title"].removeprefix("Draft: ")
        route = self.path(project), self.path(str(body["target_project_id"])), body["source_branch"], body["target_branch"]
        return self.show(self.open(*route, title, body["description"], title != body["title"]))

    def edit(self, project, number):
        r"PUT /projects/([^/]+)/merge_requests/(\d+)"
        pull = self.pull(self.path(project), number)
        pull.update({{"target_branch": "target", "description": "body"}.get(key, key): it for key, it in self.body.items()})
        return self.show(pull)

    def get(self, project, number):
        r"GET /projects/([^/]+)/merge_requests/(\d+)"
        pull = self.pull(self.path(project), number)
        states = {job["status"] for job in self.all_jobs()}
        status = next((state for state in ("running", "failed", "success") if state in states), None)
        pipeline = {"id": 5, "project_id": PROJECTS[pull["source"]], "sha": self.head(pull), "status": status}
        conflicts = self.conflicts(pull)
        merge = "checking" if self.facts.get("unknown") else "conflict" if conflicts else "mergeable"
        return {**self.show(pull), "detailed_merge_status": merge, "has_conflicts": conflicts, "head_pipeline": status and pipeline}

    def all_jobs(self):
        status = lambda check: self.result(check, self.head(PULLS[-1])).replace("passed", "success")
        return [{"id": n, "name": it["name"], "status": status(it), "allow_failure": False} for n, it in self.listed("checks")]

    def jobs(self):
        r"GET /projects/\d+/pipelines/5/jobs"
        return self.paged(self.all_jobs())

    def log(self, number):
        r"GET /projects/\d+/jobs/(\d+)/trace"
        return self.facts["checks"][int(number) - 1].get("log", "")

    def approvals(self):
        r"GET /projects/[^/]+/merge_requests/\d+/approvals"
        return {"approved_by": [{"user": self.user(it["author"])} for _, it in self.listed("reviews") if it["approves"]]}

    def reviewers(self):
        r"GET /projects/[^/]+/merge_requests/\d+/reviewers"
        state = lambda it: "approved" if it["approves"] else "requested_changes"
        return self.paged([{"user": self.user(it["author"]), "state": state(it)} for _, it in self.listed("reviews")])

    def discussions(self, project, number):
        r"GET /projects/([^/]+)/merge_requests/(\d+)/discussions"
        head = self.head(self.pull(self.path(project), number))
        note = lambda n, it: {"id": n, "author": self.user(it["author"]), "body": it["text"], "system": False, "resolvable": True}
        place = lambda it: {"resolved": it.get("resolved", False), "position": {"new_path": it["path"], "new_line": it["line"], "head_sha": head}}
        requests = [{"notes": [{**note(100 + n, it), "resolved": False}]} for n, it in self.listed("reviews") if "text" in it]
        return self.paged(requests + [{"notes": [{**note(*it), **place(thread[0][1])} for it in thread]} for thread in self.threads()])

    def member(self, user):
        r"GET /projects/[^/]+/members/all/(\d+)"
        if user != "1":
            raise Refusal(404, "404 Not found")
        return {"access_level": 30}

    def search(self):
        r"GET /projects/o%2Fr/issues"
        return self.paged([self.show_issue(it) for it in self.matching(self.query.get("labels"), self.query.get("search", "").split())])

    def get_issue(self, number):
        r"GET /projects/o%2Fr/issues/(\d+)"
        return self.show_issue(self.issue(number))

    def issue_comments(self, number):
        r"GET /projects/o%2Fr/issues/(\d+)/notes"
        notes = [{"body": text, "system": False} for text in self.issue(number)["comments"]]
        return self.paged([{"body": "changed the label", "system": True}, *notes])


class Handler(BaseHTTPRequestHandler):
    def read_body(self):
        if "Transfer-Encoding" not in self.headers:
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        chunks = iter(lambda: self.rfile.read(int(self.rfile.readline(), 16) + 2)[:-2], b"")
        return b"".join(chunks)

    def handle_request(self):
        url, sent = urlsplit(self.path), self.read_body()
        query, body, path = dict(parse_qsl(url.query)), json.loads(sent or "null"), url.path.removeprefix("/api/v4")
        with LOCK:
            forge = (GitHub if path == url.path else GitLab)(query, body)
            try:
                status, reply, headers = forge.answer(self.command, path)
            except Refusal as refusal:
                status, reply, headers = refusal.reply
            status = 302 if "Location" in headers else status
            (FOLDER / "draft.json").write_text(json.dumps(PULLS))
            (FOLDER / "draft.json").replace(FOLDER / "pulls.json")
            exchange = {"method": self.command, "path": url.path, "query": query, "body": body, "status": status, "reply": reply}
            for log in filter(None, [FOLDER / "requests.jsonl", os.environ.get("MOCK_FORGE_LOG")]):
                with open(log, "a", encoding="utf-8") as file:
                    file.write(json.dumps(exchange) + "\n")
        is_text = isinstance(reply, str)
        self.send_response(status)
        for name, value in {"Content-Type": "text/plain" if is_text else "application/json", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write((reply if is_text else json.dumps(reply)).encode())

    do_GET = do_POST = do_PUT = do_PATCH = handle_request

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    def handle_error(self, request, address):
        # A test that ends kills the clients that are in mid-request.
        if not isinstance(sys.exc_info()[1], OSError):
            super().handle_error(request, address)


if __name__ == "__main__":
    server = Server(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    print(server.server_port, flush=True)
    sys.stdin.read()
