"""Builds an ONNX graph node by node, which takes milliseconds and needs no torch.

torch's own exporter needs a recent version and a further library, and takes many seconds.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

_OPSET, _IR_VERSION = 18, 8

#: By name: a type of NumPy's, and a shape in which a name is a size that varies.
Signature = Mapping[str, tuple[type, Sequence[int | str]]]


class GraphBuilder:
    """Collects nodes in order. A value is a name, or else a constant that the graph stores."""

    def __init__(self) -> None:
        import onnx

        self._onnx: Any = onnx
        self._model = onnx.ModelProto(ir_version=_IR_VERSION)
        self._graph = self._model.graph

    def add(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        """Gives the name of the new node's output. An operator may begin with its domain."""
        domain, _, operator = operator.rpartition(".")
        output = f"{operator}_{len(self._graph.node)}"
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        node = self._onnx.helper.make_node(operator, names, [output], domain=domain, **attributes)
        self._graph.node.append(node)
        return output

    def linear(self, layer: Any, inputs: str) -> str:
        """Applies one of torch's linear layers to a matrix."""
        return self.add("Gemm", inputs, *layer.parameters(), transB=1)

    def to_float(self, inputs: str) -> str:
        return self.add("Cast", inputs, to=self._onnx.TensorProto.FLOAT)

    def finish(self, inputs: Signature, output: Signature) -> bytes:
        """The model's bytes. Its output is that of the last node."""
        helper, graph = self._onnx.helper, self._graph
        graph.name, graph.node[-1].output[:] = "astral", list(output)
        for declared, signature in ((graph.input, inputs), (graph.output, output)):
            for name, (dtype, shape) in signature.items():
                element = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
                declared.append(helper.make_tensor_value_info(name, element, shape))
        for domain in sorted({node.domain for node in graph.node}):
            self._model.opset_import.add(domain=domain, version=1 if domain else _OPSET)
        return self._model.SerializeToString()

    def _constant(self, value: Any) -> str:
        if hasattr(value, "detach"):  # one of torch's tensors
            value = value.detach().cpu().numpy()
        array = np.asarray(value, np.int64 if isinstance(value, int | list) else None)
        name = f"constant_{len(self._graph.initializer)}"
        self._graph.initializer.append(self._onnx.numpy_helper.from_array(array, name))
        return name
