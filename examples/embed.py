"""A whole host in Python: you are the channel. The commands are judged, never run.

    pip install 'wasmtime==51.*'
    python examples/embed.py dist/gatepost.wasm 'git status' 'npm publish'
"""

import json
import sys
import threading
import time
from concurrent.futures import Future, wait

from wasmtime import Engine, Store
from wasmtime.component import Component, Linker, Record, Variant


def record(**fields: object) -> Record:
    value = Record()
    vars(value).update({name.replace("_", "-"): field for name, field in fields.items()})
    return value


def ask_in_terminal(request: Record, mailbox: Future[Record]) -> None:
    # `!a` escapes control characters, which an agent could use to redraw the question.
    print(f"Allow {request.tool!a} {request.input!a}? [y/N] ", end="", file=sys.stderr, flush=True)
    try:
        choice = "allow-once" if input() == "y" else "deny"
        mailbox.set_result(record(choice=choice, reason=None, actor="terminal"))
    except Exception as error:
        mailbox.set_exception(error)


class Gate:
    def __init__(self, path: str) -> None:
        engine = Engine()
        self.store = Store(engine)
        self.mailboxes: dict[str, Future[Record]] = {}
        linker = Linker(engine)
        with linker.root() as root, root.add_instance("gatepost:gate/host@1.0.0") as host:
            host.add_func("approvals-submit", self.submit)
            host.add_func("approvals-poll", self.poll)
            host.add_func("clock", lambda _store: time.time_ns() // 1_000_000)
        self.instance = linker.instantiate(self.store, Component.from_file(engine, path))

    def submit(self, _store: Store, request: Record) -> None:
        """Imports must return at once, so each question gets a thread and a mailbox."""
        mailbox = self.mailboxes[request.id] = Future()
        threading.Thread(target=ask_in_terminal, args=(request, mailbox), daemon=True).start()

    def poll(self, _store: Store, call_id: str) -> Variant | str:
        """A string is the error side of the WIT's `result`."""
        mailbox = self.mailboxes[call_id]
        if not mailbox.done():
            return Variant("waiting")
        return repr(mailbox.exception()) if mailbox.exception() else Variant("answered", mailbox.result())

    def call(self, name: str, argument: Record) -> Record | Variant | int:
        interface = self.instance.get_export_index(self.store, "gatepost:gate/gate@1.0.0")
        function = self.instance.get_func(self.store, self.instance.get_export_index(self.store, name, interface))
        result = function(self.store, argument)
        function.post_return(self.store)
        return result

    def configure(self, cwd: str, home: str) -> None:
        facts = record(
            agent="pi", cwd=cwd, home=home, roots=[cwd], temp_folders=["/tmp"],
            readable=[], gate_files=[], ignore_case=False,
        )
        config = record(
            run_id="example", policy=None, project_policy=None, level=None, max_level=None,
            max_wait_ms=None, channel="connected", facts=facts,
        )
        result = self.call("configure", config)
        if result.tag == "err":
            raise ValueError(result.payload.message)

    def settle(self, call_id: str, tool: str, arguments: dict[str, object]) -> Record:
        """An exception blocks the call, as a denial does."""
        call = record(id=call_id, tool=tool, input=json.dumps(arguments), cwd=None, links=None, skip_rules=None)
        while isinstance(progress := self.call("settle", call), int):
            wait([self.mailboxes[call_id]], timeout=progress / 1000)
        self.mailboxes.pop(call_id, None)
        return progress


if __name__ == "__main__":
    gate = Gate(sys.argv[1])
    gate.configure(cwd="/home/dev/project", home="/home/dev")
    for number, command in enumerate(sys.argv[2:]):
        ended = gate.settle(str(number), "bash", {"command": command})
        print(f"{ended.decision} by {ended.ending}: {ended.reason or command!a}")
