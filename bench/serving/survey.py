"""Times every tool, API route and page, one call at a time."""

import json
import re
from collections import defaultdict
from contextlib import closing
from typing import Any
from urllib.parse import urlencode

from peers.harness.daemon import PASSWORD, Daemon
from peers.harness.waiting import until

from .wire import STATELESS_REVISION, Link, McpCaller, Request, Response

READS = 51
# Each round moves the mount four times, and adds to the journal that the reads then page through.
WRITE_ROUNDS = 9

# Two targets that never set at the simulator's site, and a clock that makes each move brief.
TARGETS = ("M81", "NGC 188")
SIM_OPTIONS = ("--sim", "--sim-start", "2027-03-01T03:00:00Z", "--sim-speed", "100")

ARGUMENTS: dict[str, dict[str, object]] = {"check_target_visibility": {"target": "M31"}}
QUERIES = {
    "/api/visibility": "?target=M31",
    "/api/targets": "?name=M31",
    "/api/position": "?ra_hours=00:42:44&dec_degrees=41:16:09",
}
EVENTS = "/api/events"
# The first dark that the survey's runs save.
FRAME = {"{night}": "2027-02-28", "{number}": "1"}
# A simulated rig has no set-up, doctor or all-sky camera.
ABSENT = ("/api/setup", "/api/doctor", "/api/weather/picture")
# The browser's keys in the example of RFC 8291.
BROWSER_KEYS = {
    "p256dh": "BCVxsr7N_eNgVRqvHtD0zTZsEc6-VV-JvLexhqUzORcxaOzi6-AYWXvTBHm4bjyPjs7Vd8pZGH6SRpkNtoIAiw4",
    "auth": "BTBZMqHH6r4Tts7J_aSIgg",
}
SEQUENCE = "/api/sequences/{id}"
ROUTINE = "/api/routines/{id}"
DRAFT = "/api/drafts/{id}"
# Each frame takes a fifth of a second, for which a pause has to wait.
DARK = {"kind": "dark", "seconds": 20, "count": 1000}
DARKS = {"name": "Survey", "targets": [{"name": "Darks", "frames": [DARK]}]}
TARGET_LIST = {"name": "targets.csv", "text": "Name,RA,Dec\nM31,00:42:44,41:16:09\n"}
RULES = {"never_allowed": ["slew_to_target dec -90..-80"], "always_ask": []}
PAUSE = {
    "name": "Survey",
    "trigger": "by_hand",
    "steps": [{"do": "wait", "with": {"seconds": 1}}],
    "check": {"reading": "parked", "hold_minutes": 1},
}


class Survey:
    def __init__(self, daemon: Daemon) -> None:
        self.seconds: dict[str, list[float]] = defaultdict(list)
        self._daemon = daemon
        self._link = Link(daemon.port)
        self._reader = daemon.add_agent("Reader")
        self._reading = McpCaller(STATELESS_REVISION, self._reader.key)
        self._sequence = daemon.save_sequence(DARKS)
        self._routine = daemon.api("POST", "/api/routines", PAUSE)["id"]
        self._tools = self._list_tools()
        paths = daemon.api("GET", "/api/openapi.json")["paths"]
        self._routes = [
            (method.upper(), path)
            for path in paths
            for method in paths[path]
            if not path.startswith(ABSENT)
        ]

    def run(self) -> None:
        with closing(self._link):
            for number in range(WRITE_ROUNDS):
                self._agents_round(number)
                self._owners_round()
                self._library_round()
                self._guardian_round()
                self._push_round()
                self._reach_round(number)
            pages = self._find_pages()
            for _ in range(READS):
                self._read_everything(pages)

    def untimed(self) -> list[str]:
        """The tools and routes that the daemon lists and this survey left out."""
        listed = [f"tool {tool['name']}" for tool in self._tools]
        listed += [f"{method} {path}" for method, path in self._routes]
        return [name for name in listed if name not in self.seconds]

    def _agents_round(self, number: int) -> None:
        # A new agent each time, since one may only start so many moves in an hour.
        agent = self._api("POST", "/api/agents", {"name": f"Mover {number}"}).json()
        self._api("PATCH", "/api/agents/{id}", {"trust": "ask"}, agent["id"])
        caller = McpCaller(STATELESS_REVISION, agent["key"])
        self._tool(caller, "set_filter", filter="RG"[number % 2])
        self._tool(caller, "run_autofocus")
        self._daemon.wait_until_idle()
        self._run_darks(caller)
        # Here, since an agent may rehearse only so often.
        self._tool(caller, "rehearse_sequence", sequence=self._sequence)
        self._drafts_round(caller, number)
        moves: list[tuple[str, dict[str, object], str]] = [
            ("unpark", {}, "approve"),
            ("slew_to_target", {"target": TARGETS[number % 2]}, "approve"),
            ("home", {}, "approve"),
            ("park", {}, "approve"),
            ("unpark", {}, "deny"),
        ]
        for tool, arguments, answer in moves:
            request_id = self._tool(caller, tool, **arguments)["request_id"]
            self._api("POST", f"/api/requests/{{id}}/{answer}", {}, request_id)
            self._daemon.wait_until_idle()
        self._api("DELETE", "/api/agents/{id}", None, agent["id"])

    def _drafts_round(self, caller: McpCaller, number: int) -> None:
        for method, route in (("DELETE", DRAFT), ("POST", f"{DRAFT}/save")):
            draft = json.dumps(DARKS | {"name": f"{method} {number}"})
            draft_id = self._tool(caller, "propose_sequence", sequence=draft)[
                "draft_id"
            ]
            for path in (DRAFT, f"{DRAFT}/rehearsal"):
                self._api("GET", path, None, draft_id)
            self._api(method, route, None, draft_id)

    def _run_darks(self, caller: McpCaller) -> None:
        def approve(request: Any) -> None:
            self._api("POST", "/api/requests/{id}/approve", {}, request["request_id"])

        approve(self._tool(caller, "start_sequence", sequence=self._sequence))
        self._daemon.wait_for_run(lambda run: run["frames_done"])
        self._tool(caller, "pause_sequence")
        self._daemon.wait_for_run(lambda run: run["state"] == "paused")
        approve(self._tool(caller, "resume_sequence"))
        self._tool(caller, "stop_sequence")
        until(self._daemon.status, lambda status: not status["running"])
        self._daemon.act("open_cover")
        self._daemon.wait_until_idle()

    def _owners_round(self) -> None:
        for action in ("halt", "release_halt"):
            self._api("POST", "/api/actions/{name}", {}, action)
        self._api("POST", "/api/sim/faults", {"fault": "rain", "on": False})
        self._api("POST", "/api/sim/bolts", {"up_arcminutes": 0, "east_arcminutes": 0})
        self._api("POST", "/api/notices/seen", {"id": 0})
        self._api("POST", "/api/logout")
        signed_in = self._api("POST", "/api/login", {"password": PASSWORD})
        self._daemon.token = signed_in.json()["token"]

    def _library_round(self) -> None:
        saved = self._api("POST", "/api/sequences", DARKS | {"name": "Other"}).json()
        self._api("PUT", SEQUENCE, DARKS | {"name": "Renamed"}, saved["id"])
        self._api("DELETE", f"{SEQUENCE}/counts", None, saved["id"])
        copy = self._api("POST", f"{SEQUENCE}/copy", {}, saved["id"]).json()
        imported = self._api("POST", "/api/import", {"files": [TARGET_LIST]}).json()
        for sequence in (saved, copy, imported):
            self._api("DELETE", SEQUENCE, None, sequence["id"])

    def _guardian_round(self) -> None:
        for is_on in (True, False):
            self._api("PATCH", "/api/guardian", {"night_mode": is_on})
        self._api("PUT", "/api/rules", RULES)
        saved = self._api("POST", "/api/routines", PAUSE | {"name": "Other"}).json()
        self._api("PUT", ROUTINE, PAUSE | {"name": "Renamed"}, saved["id"])
        self._api("PATCH", ROUTINE, {"enabled": True}, saved["id"])
        self._api("POST", f"{ROUTINE}/run", {}, saved["id"])
        self._api("DELETE", ROUTINE, None, saved["id"])

    def _push_round(self) -> None:
        """The daemon itself stands in for each service."""
        url = self._daemon.url
        browser = {
            "endpoint": f"{url}/api/health",
            "keys": BROWSER_KEYS,
            "label": "Survey",
        }
        [added] = self._api("POST", "/api/push/subscriptions", browser).json()[
            "browsers"
        ]
        self._api(
            "PUT", "/api/push/ntfy", {"topic_url": f"{url}/topic", "app_url": url}
        )
        self._api("PUT", "/api/push/heartbeat", {"url": f"{url}/api/health"})
        self._api("POST", "/api/push/test", {})
        for channel in (added["id"], "ntfy", "heartbeat"):
            self._api("DELETE", "/api/push/channels/{id}", None, channel)

    def _reach_round(self, number: int) -> None:
        back = f"{self._daemon.url}/back"
        client = self._api(
            "POST",
            "/oauth/register",
            {"redirect_uris": [back], "token_endpoint_auth_method": "none"},
        ).json()
        request = {
            "response_type": "code",
            "client_id": client["client_id"],
            "redirect_uri": back,
            "code_challenge": "A" * 43,
            "code_challenge_method": "S256",
            "resource": f"{self._daemon.url}/mcp",
        }
        consent = {"request": urlencode(request), "name": f"Hosted {number}"}
        self._api(
            "DELETE",
            "/api/agents/{id}",
            None,
            self._api("POST", "/api/consent", consent).json()["id"],
        )
        self._daemon.sign_in()
        other = self._daemon.api("GET", "/api/sign-ins")["sign_ins"][1]
        self._api("DELETE", "/api/sign-ins/{id}", None, other["id"])
        self._api("DELETE", "/api/sign-ins")

    def _subject_of(self, path: str) -> str:
        if path.startswith(SEQUENCE):
            return self._sequence
        return self._routine if path == ROUTINE else self._reader.id

    def _read_everything(self, pages: list[str]) -> None:
        self._list_tools()
        for tool in self._tools:
            name = tool["name"]
            if tool["annotations"]["readOnlyHint"] and name != "rehearse_sequence":
                self._tool(self._reading, name, **ARGUMENTS.get(name, {}))
        for method, path in self._routes:
            if path == EVENTS:
                self._first_event()
            elif method == "GET" and not path.startswith(DRAFT):
                self._api(method, path, None, self._subject_of(path))
        for path in ("/api/openapi.json", *pages):
            self._api("GET", path)

    def _find_pages(self) -> list[str]:
        """Follows links from the front page. Styles and scripts count as pages."""
        pages = ["/"]
        for page in pages:
            body = self._link.send(self._as_owner("GET", page)).body
            links = re.findall(rb'(?:href|src)="(/[^"#?]*)', body)
            for link in dict.fromkeys(map(bytes.decode, links)):
                # One saved frame stands for them all.
                is_another_frame = re.search(r"frames/[\d-]+/(?!1\b)", link)
                if link not in pages and not is_another_frame:
                    pages.append(link)
        return pages

    def _first_event(self) -> None:
        with closing(Link(self._daemon.port)) as stream:
            event = stream.send(self._as_owner("GET", EVENTS), first_line_only=True)
        self.seconds[f"GET {EVENTS}"].append(event.seconds)

    def _list_tools(self) -> Any:
        request = self._reading.request("tools/list", {})
        return self._timed("tools/list", request).json()["result"]["tools"]

    def _tool(self, caller: McpCaller, tool: str, **arguments: object) -> Any:
        answer = self._timed(f"tool {tool}", caller.call(tool, **arguments)).json()
        if "error" in answer or answer["result"]["isError"]:
            raise RuntimeError(f"{tool} did not succeed: {answer}")
        return answer["result"].get("structuredContent")

    def _api(
        self, method: str, route: str, body: object = None, parameter: str = ""
    ) -> Response:
        path = re.sub(
            r"\{\w+\}", lambda name: FRAME.get(name[0], parameter), route
        ) + QUERIES.get(route, "")
        return self._timed(f"{method} {route}", self._as_owner(method, path, body))

    def _as_owner(self, method: str, path: str, body: object = None) -> Request:
        text = None if body is None else json.dumps(body)
        return Request(method, path, self._daemon.headers(), text)

    def _timed(self, name: str, request: Request) -> Response:
        response = self._link.send(request)
        self.seconds[name].append(response.seconds)
        return response
