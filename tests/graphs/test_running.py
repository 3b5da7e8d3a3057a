"""The graphs here are written by the `onnx` package, which is the authority on their format."""

import numpy as np
import pytest
from onnx import TensorProto, helper, numpy_helper

from astral_allennlp.graphs.running import Graph, check_graph


def declared(name):
    return [helper.make_tensor_value_info(name, TensorProto.FLOAT, [2])]


def model(*nodes, **parts):
    """Adds a stored vector `w` to its input."""
    parts.setdefault("initializer", [numpy_helper.from_array(np.float32([1, 2]), "w")])
    add = helper.make_node("Add", ["x", "w"], ["y"])
    graph = helper.make_graph([*nodes, add], "g", declared("x"), declared("y"), **parts)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)


def outside():
    tensor = TensorProto(name="w", data_type=TensorProto.FLOAT, dims=[2])
    tensor.data_location = TensorProto.EXTERNAL
    tensor.external_data.add(key="location", value="weights.bin")
    return tensor


def sparse():
    return helper.make_sparse_tensor(outside(), numpy_helper.from_array(np.int64([0, 1])), [2])


def constant(**value):
    return model(helper.make_node("Constant", [], ["c"], **value))


def with_function():
    holder = model()
    holder.functions.append(helper.make_function("mine", "F", ["x"], ["y"], [], []))
    return holder


CUSTOM = helper.make_node("Gelu", ["x"], ["g"], domain="com.microsoft")


def test_a_plain_graph_runs():
    assert Graph(model().SerializeToString())(x=np.float32([3, 4])).tolist() == [4, 6]


@pytest.mark.parametrize(
    ("graph", "cause"),
    [
        (model(initializer=[outside()]), "outside file"),
        (model(initializer=[], sparse_initializer=[sparse()]), "outside file"),
        (constant(value=outside()), "outside file"),
        (constant(values=[outside()]), "outside file"),
        (constant(sparse_value=sparse()), "outside file"),
        (constant(sparse_values=[sparse()]), "outside file"),
        (model(CUSTOM), "custom operator, of 'com.microsoft'"),
        (model(helper.make_node("Loop", [], ["l"], body=model(CUSTOM).graph)), "subgraph"),
        (constant(graphs=[model().graph]), "subgraph"),
        (with_function(), "function"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_outside_files_and_custom_operators_are_refused_wherever_they_are(graph, cause):
    with pytest.raises(ValueError, match=cause):
        Graph(graph.SerializeToString())


def test_a_second_graph_appended_to_the_file_is_checked_too():
    # Protobuf merges the fields of two messages that are joined.
    with pytest.raises(ValueError, match="custom operator"):
        check_graph(model().SerializeToString() + model(CUSTOM).SerializeToString())


@pytest.mark.parametrize("content", [model().SerializeToString()[:40], b"\xff" * 20, b"\x3b"])
def test_other_bytes_are_refused(content):
    with pytest.raises(ValueError, match="not an ONNX file"):
        check_graph(content)
