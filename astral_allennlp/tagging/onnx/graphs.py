"""Checks an ONNX graph that may come from a stranger, and runs it.

A graph is a protobuf message. The `onnx` package would parse it, but takes a second to import, so
the few parts that matter are found here by their field numbers, which are those of `onnx.proto`.
"""

import os
from collections.abc import Iterator
from typing import Any

import numpy as np

_STANDARD_DOMAINS = (b"", b"ai.onnx")
_DOMAIN = "domain"
#: For each kind of message that is looked into, the kind of message in each field of interest.
_PARTS = {
    "model": {7: "graph"},
    "graph": {1: "node", 5: "tensor", 15: "sparse tensor"},
    "node": {5: "attribute", 7: _DOMAIN},
    "attribute": {5: "tensor", 10: "tensor", 22: "sparse tensor", 23: "sparse tensor"},
    "sparse tensor": {1: "tensor", 2: "tensor"},
    "tensor": {},
}
#: A student needs none of these. A subgraph could loop for ever, and it or a function could hold
#: an operator or a tensor that would otherwise be refused.
_REFUSED = {
    ("model", 20): "a graph for training",
    ("model", 25): "a function of its own",
    ("attribute", 6): "a subgraph",
    ("attribute", 11): "a subgraph",
    ("tensor", 13): "data in an outside file",
}
_VARINT, _BYTES = 0, 2
#: For protobuf's other types of value, their sizes.
_FIXED_SIZES = {1: 8, 5: 4}


class Graph:
    """A graph with one output. It raises a ValueError for one that is refused."""

    def __init__(self, content: bytes) -> None:
        check_graph(content)
        # By default ONNX Runtime keeps an id for the machine, and reports its use to Microsoft.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime

        options = onnxruntime.SessionOptions()
        # One thread starts no pool of threads, which a forked process would wait on for ever. The
        # products are small, so more cores are better spent on more processes.
        options.intra_op_num_threads = 1
        # These would keep a plan for each length of text, and the memory that the longest took.
        options.enable_mem_pattern = options.enable_cpu_mem_arena = False
        options.log_severity_level = 4  # a failure is raised, and need not be printed too
        # Otherwise it would guess, and might read the bytes in a format that was not checked.
        options.add_session_config_entry("session.load_model_format", "ONNX")
        self._session: Any = onnxruntime.InferenceSession(
            content, options, ["CPUExecutionProvider"], enable_fallback=False
        )

    def __call__(self, **inputs: np.ndarray) -> np.ndarray:
        (output,) = self._session.run(None, inputs)
        return output


def check_graph(content: bytes | memoryview, kind: str = "model") -> None:
    """Raises a ValueError unless all of its data is inside it, and its operators are standard."""
    for number, value in _fields(memoryview(content)):
        if refused := _REFUSED.get((kind, number)):
            raise ValueError(f"its graph has {refused}, which is not allowed")
        part = _PARTS[kind].get(number)
        if part == _DOMAIN and value not in _STANDARD_DOMAINS:
            domain = bytes(value[:40]).decode(errors="replace")
            raise ValueError(
                f"its graph has a custom operator, of {domain!r}, which is not allowed"
            )
        if part in _PARTS:
            check_graph(value, part)


def _fields(message: memoryview) -> Iterator[tuple[int, memoryview]]:
    """The number and the bytes of each field of a protobuf message."""
    position = 0
    while position < len(message):
        key, start = _varint(message, position)
        number, value_type = divmod(key, 8)
        if value_type == _VARINT:
            _, position = _varint(message, start)
        elif value_type == _BYTES:
            size, start = _varint(message, start)
            position = start + size
        else:
            position = start + _FIXED_SIZES.get(value_type, len(message))
        # Protobuf's own parser would drop the high bits of a longer key, and read another field.
        if position > len(message) or key >= 1 << 32:
            raise ValueError("its graph is not an ONNX file")
        yield number, message[start:position]


def _varint(message: memoryview, start: int) -> tuple[int, int]:
    """A number stored seven bits to a byte, and the position after it."""
    value = 0
    for count, byte in enumerate(message[start : start + 10]):
        value |= (byte & 0x7F) << 7 * count
        if byte < 0x80:
            return value, start + count + 1
    raise ValueError("its graph is not an ONNX file")
