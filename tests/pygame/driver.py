"""Tickscope's side of the worker protocol, as far as the tests need it."""

from __future__ import annotations

import json
import os
import socket
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import IO, Any

SHIM = Path(__file__).resolve().parents[2] / "crates/external/shims/pygame/tickscope_shim/__main__.py"
MARK = "@tickscope "


class Worker:
    def __init__(self, requests: IO[bytes], answers: IO[bytes], scratch: Path) -> None:
        self._requests, self._answers, self.scratch = requests, answers, scratch
        self.process: subprocess.Popen[bytes] | None = None
        self.objects: dict[int, Any] = {}
        self.forgotten: list[int] = []
        self.log: list[str] = []
        self.saves: list[str] = []
        self.first: dict[str, Any] = {}

    @staticmethod
    def start(script: Path, scratch: Path, *arguments: str, **variables: str) -> Worker:
        """Workers with the same `scratch` share a home folder and the saves of a run."""
        for name in ("home", "saves"):
            (scratch / name).mkdir(exist_ok=True)
        environment = {key: value for key, value in os.environ.items() if not key.startswith("XDG_")}
        environment.update(HOME=str(scratch / "home"), PYTHONHASHSEED="0", TICKSCOPE_WORKER="unseen", TICKSCOPE_SEED="1")
        environment.update(TICKSCOPE_FOLDER=tempfile.mkdtemp(dir=scratch), TICKSCOPE_SAVES=str(scratch / "saves"))
        process = subprocess.Popen(
            [variables.pop("python", sys.executable), "-B", "-u", str(SHIM), str(script), *arguments],
            cwd=script.parent,
            env={**environment, **variables},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        assert process.stdin and process.stdout
        worker = Worker(process.stdin, process.stdout, scratch)
        worker.process = process
        try:
            worker.first = worker.read()
        except EOFError:
            worker.close()
            raise
        return worker

    def close(self) -> None:
        self._requests.close()
        self._answers.close()
        if self.process:
            self.process.wait()

    def read(self) -> dict[str, Any]:
        for line in self._answers:
            printed, mark, text = line.decode().partition(MARK)
            if printed:
                self.log.append(printed.rstrip("\n"))
            if mark:
                answer: dict[str, Any] = json.loads(text)
                self.saves += answer.pop("saves", [])
                return answer
        raise EOFError("\n".join(self.log))

    def ask(self, request: str) -> dict[str, Any]:
        self._requests.write(request.encode() + b"\n")
        self._requests.flush()
        return self.read()

    def step(self, words: str = "") -> dict[str, Any]:
        return self.ask(f"step {words}")

    def get(self, *path: str | int) -> Any:
        return self.ask(f"get {json.dumps(path)}").get("value")

    def state(self) -> Any:
        """The state as a tree. An object that was met before is `<link>`."""
        answer = self.ask("state " + " ".join(map(str, self.forgotten)))
        assert "state" in answer, answer["error"]
        self.objects.update({int(number): body for number, body in answer["objects"].items()})
        met: set[int] = set()

        def expand(value: Any) -> Any:
            if isinstance(value, list):
                return [expand(item) for item in value]
            if not isinstance(value, dict):
                return value
            if "@map" in value:
                return {"@map": {key: expand(item) for key, item in value["@map"].items()}}
            if "@" not in value:
                return {name: expand(item) for name, item in value.items()}
            if value["@"] in met:
                return "<link>"
            met.add(value["@"])
            return expand(self.objects[value["@"]])

        tree = expand(answer["state"])
        self.forgotten = [number for number in self.objects if number not in met]
        for number in self.forgotten:
            del self.objects[number]
        return tree

    def fork(self) -> Worker:
        folder = tempfile.mkdtemp(dir=self.scratch)
        with socket.socket(socket.AF_UNIX) as listener:
            listener.bind(folder + ".socket")
            listener.listen()
            answer = self.ask(f"fork {json.dumps([folder + '.socket', folder])}")
            assert answer == {}, answer
            with listener.accept()[0] as connection:
                copy = Worker(connection.makefile("wb"), connection.makefile("rb"), self.scratch)
        copy.first = copy.read()
        copy.objects, copy.forgotten = dict(self.objects), self.forgotten[:]
        return copy
