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
#: The only others that may be used: ONNX Runtime's own arithmetic, which a transformer needs.
_FUSED_OPERATORS = {
    ("com.microsoft", name) for name in ("BiasGelu", "MatMulIntegerToFloat", "MultiHeadAttention")
}
#: Our graphs need none of these fields. A subgraph could loop for ever, and it or a function could
#: hold an operator or a tensor that would otherwise be refused.
_REFUSED = {
    "onnx.ModelProto.training_info": "a graph for training",
    "onnx.ModelProto.functions": "a function of its own",
    "onnx.AttributeProto.g": "a subgraph",
    "onnx.AttributeProto.graphs": "a subgraph",
    "onnx.TensorProto.external_data": "data in an outside file",
}


#: Multiplies two matrices of 8-bit integers.
_PRODUCT = """
ir_version: 8  opset_import { version: 18 }
graph {
  node { op_type: "MatMulInteger"  input: ["unsigned", "signed"]  output: "product" }
  input { name: "unsigned"  type { tensor_type { elem_type: 2 } } }
  input { name: "signed"  type { tensor_type { elem_type: 3 } } }
  output { name: "product"  type { tensor_type { elem_type: 6 } } }
}
"""


class Graph:
    """A graph with one output. It raises a ValueError for one that is refused."""

    def __init__(self, content: bytes, is_int8_encoder: bool = False) -> None:
        check_graph(content)
        # By default ONNX Runtime keeps an id for the machine, and reports its use to Microsoft.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime

        options = onnxruntime.SessionOptions()
        # One thread starts no pool of threads, which a forked process would wait on for ever.
        # More cores are better spent on more inputs at once.
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False  # it would keep a plan for each length of text
        # An arena keeps the memory that the largest input took. Only an encoder's are bounded.
        options.enable_cpu_mem_arena = is_int8_encoder
        if is_int8_encoder and int8_products_overflow():
            # This makes the weights unsigned too. That kernel is exact, but slower than VNNI's.
            options.add_session_config_entry("session.x64quantprecision", "1")
        options.log_severity_level = 4  # a failure is raised, and need not be printed too
        # Otherwise it would guess, and might read the bytes in a format that was not checked.
        options.add_session_config_entry("session.load_model_format", "ONNX")
        self._session: Any = onnxruntime.InferenceSession(
            content,
            options,
            ["CPUExecutionProvider"],
            enable_fallback=False,
            # On a CPU, that fused kernel takes five times as long as the operators it replaces.
            disabled_optimizers=["SkipLayerNormFusion"],
        )

    def __call__(self, **inputs: np.ndarray) -> np.ndarray:
        (output,) = self._session.run(None, inputs)
        return output


@cache
def int8_products_overflow() -> bool:
    """An x86 processor without VNNI sums pairs of 8-bit products in 16 bits, which can saturate."""
    from google.protobuf import text_format

    model = text_format.Parse(_PRODUCT, _onnx_messages()["ModelProto"]())
    unsigned, signed = np.full((16, 16), 255, np.uint8), np.full((16, 16), 127, np.int8)
    product = Graph(model.SerializeToString())(unsigned=unsigned, signed=signed)
    return bool((product != 16 * 255 * 127).any())


def check_graph(content: bytes) -> None:
    """Raises a ValueError unless all of its data is inside it, and its operators are known."""
    try:
        _check_message(_onnx_messages()["ModelProto"].FromString(content))
    except DecodeError as error:
        raise ValueError("its graph is not an ONNX file") from error


def _check_message(message: Any) -> None:
    if message.DESCRIPTOR.name == "NodeProto" and not (
        message.domain in _STANDARD_DOMAINS or (message.domain, message.op_type) in _FUSED_OPERATORS
    ):
        raise ValueError(
            f"its graph has a custom operator, of {message.domain[:40]!r}, which is not allowed"
        )
    for field, value in message.ListFields():
        if refused := _REFUSED.get(field.full_name):
            raise ValueError(f"its graph has {refused}, which is not allowed")
        if field.message_type:
            for part in [value] if isinstance(value, Message) else value:
                _check_message(part)


@cache
def _onnx_messages() -> dict[str, Any]:
    """The `onnx` package's protobuf classes alone. Importing the whole of it takes a second."""
    if not (package := find_spec("onnx")) or not package.origin:
        raise ModuleNotFoundError("No module named 'onnx'", name="onnx")
    return runpy.run_path(str(Path(package.origin).with_name("onnx_ml_pb2.py")))
