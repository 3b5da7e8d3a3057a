"""Checks an ONNX graph that may come from a stranger, and runs it."""

import os
import runpy
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from google.protobuf.message import DecodeError, Message

_STANDARD_DOMAINS = ("", "ai.onnx")
#: Our graphs need none of these fields. A subgraph could loop for ever, and it or a function could
#: hold an operator or a tensor that would otherwise be refused.
_REFUSED = {
    "onnx.ModelProto.training_info": "a graph for training",
    "onnx.ModelProto.functions": "a function of its own",
    "onnx.AttributeProto.g": "a subgraph",
    "onnx.AttributeProto.graphs": "a subgraph",
    "onnx.TensorProto.external_data": "data in an outside file",
}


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


def check_graph(content: bytes) -> None:
    """Raises a ValueError unless all of its data is inside it, and its operators are standard."""
    try:
        _check_message(_onnx_messages()["ModelProto"].FromString(content))
    except DecodeError as error:
        raise ValueError("its graph is not an ONNX file") from error


def _check_message(message: Message) -> None:
    for field, value in message.ListFields():
        if refused := _REFUSED.get(field.full_name):
            raise ValueError(f"its graph has {refused}, which is not allowed")
        if field.full_name == "onnx.NodeProto.domain" and value not in _STANDARD_DOMAINS:
            raise ValueError(
                f"its graph has a custom operator, of {value[:40]!r}, which is not allowed"
            )
        if field.message_type:
            for part in [value] if isinstance(value, Message) else value:
                _check_message(part)


@cache
def _onnx_messages() -> dict[str, Any]:
    """The `onnx` package's protobuf classes alone. Importing the whole of it takes a second."""
    if not (package := find_spec("onnx")) or not package.origin:
        raise ModuleNotFoundError("No module named 'onnx'", name="onnx")
    return runpy.run_path(str(Path(package.origin).with_name("onnx_ml_pb2.py")))
