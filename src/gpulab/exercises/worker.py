"""The child process that calls an answer. It sees the inputs and never the expected values.

`python -m gpulab.exercises.worker` reads plan.json in its working folder. For each case it leaves every
array as the answer left it, and then <case>.json. It stops at the first error or finding.
"""

import ctypes
import json
import struct
from pathlib import Path
from typing import Any

from gpulab.hip.emulator import session
from gpulab.hip.library import HipError, Library


def run_case(library: Library, arguments: list[dict[str, Any]], emulated: bool) -> dict[str, Any]:
    types = library.signature("solve")[1:]
    arrays, packed = [], []
    for argument, wanted in zip(arguments, types, strict=True):
        if "file" not in argument:
            packed.append(struct.pack(wanted.code or "", argument["value"]))
            continue
        data = Path(argument["file"]).read_bytes()
        pointer = library.allocate(len(data))
        library.copy(pointer, data, len(data))
        if emulated:
            session.label(library, pointer, argument["name"], wanted.bytes)
            if argument["poisoned"]:
                session.mark_unwritten(library, pointer)
        arrays.append((argument, pointer, len(data)))
        packed.append(struct.pack("P", pointer))

    library.bind("solve", packed)()
    library.finish()
    written = [a["name"] for a, pointer, _ in arrays if emulated and session.kernel_wrote(library, pointer)]
    fetched = [a["name"] for a, pointer, _ in arrays if emulated and session.only_host_read(library, pointer)]
    for argument, pointer, size in arrays:
        buffer = ctypes.create_string_buffer(size)
        library.copy(buffer, pointer, size)
        library.free(pointer)
        Path(argument["file"]).write_bytes(buffer.raw)
    return {"written_by_kernels": written, "read_by_host_alone": fetched}


def main() -> None:
    plan = json.loads(Path("plan.json").read_text())
    library = Library(plan["library"])
    signature = [str(wanted) for wanted in library.signature("solve")]
    Path("signature.json").write_text(json.dumps(signature))
    if [name.removeprefix("const ") for name in signature] != plan["signature"]:
        return
    for number, arguments in enumerate(plan["cases"]):
        try:
            result = run_case(library, arguments, plan["emulated"])
        except HipError as error:
            result = {"error": str(error)}
        if plan["emulated"]:
            result["report"] = session.take_report(library)
        Path(f"{number}.json").write_text(json.dumps(result))
        problems = {finding["problem"] for finding in result.get("report", {}).get("findings", [])}
        if "error" in result or (problems - set(plan["harmless"]) and not plan["past_findings"]):
            return


if __name__ == "__main__":
    main()
