"""Programs for ONNX Runtime, with its own answers as the expected ones."""

import queue
import shutil
import tracemalloc
import weakref

import numpy as np
import onnx
import pytest
from models import DIGITS, PICTURE, SCALE, K, X, assert_same, model, python, reference

import om2

FEED = {"x": X, "k": K}


def described(session):
    ports = session.get_inputs() + session.get_outputs()
    return [(port.name, port.type, port.shape) for port in ports]


def test_models_and_packages_come_as_paths_or_bytes(digits, tmp_path):
    expected = reference(DIGITS).run(None, {"image": PICTURE})
    misnamed = shutil.copy(digits, tmp_path / "package.onnx")
    unnamed = shutil.copy(DIGITS, tmp_path / "a blob")
    packages = [digits, str(digits), misnamed, digits.read_bytes(), bytearray(digits.read_bytes())]
    for source in [*packages, unnamed, DIGITS.read_bytes()]:
        assert_same(om2.InferenceSession(source).run(None, {"image": PICTURE}), expected)


@pytest.mark.parametrize("names", [None, [], ["twice"], ("twice", "y"), ["y", "y"]])
@pytest.mark.parametrize("x", [X, X[:0], np.ones((500, 70), np.float32)])
def test_outputs_are_those_named(scale, names, x):
    feed = {"k": K, "x": x}
    assert_same(scale.run(names, feed), reference(SCALE).run(names, feed))


def test_results_outlive_later_runs_and_the_session(digits):
    session = om2.InferenceSession(digits)
    (first,) = session.run(None, {"image": PICTURE})
    kept = first.copy()
    (second,) = session.run(None, {"image": 1 - PICTURE})
    del session
    assert np.array_equal(first, kept) and not np.array_equal(first, second)
    assert first.flags.writeable and first.flags.owndata


def test_ports_are_described_alike(scale, digits):
    assert described(scale) == described(reference(SCALE))
    assert described(om2.InferenceSession(digits)) == described(reference(DIGITS))


def test_sizes_that_the_data_decides():
    source = model("""g (float[N] x, float[M] a) => (float[?] sums, int64[1,?] places) {
        places = NonZero(x)
        zero = Constant<value_ints = [0]>()
        flat = Squeeze(places, zero)
        found = Gather(x, flat)
        sums = Add(a, found)
    }""")
    ours, theirs = om2.InferenceSession(source), reference(source)
    # The last two broadcast, which the first guess at the sums' size does not foresee.
    for x, a in ([0, 5, 7], [1, 2]), ([0, 0], []), ([1, 0, 2, 3], [9]), ([0, 0], [9]):
        feed = {"x": np.array(x, np.float32), "a": np.array(a, np.float32)}
        assert_same(ours.run(None, feed), theirs.run(None, feed))
    assert ours.get_outputs()[1].shape == [1, None]


def test_strings_sequences_and_optionals():
    source = model("""g (string[N] s, seq(float[?]) list, optional(float[2]) maybe)
        => (string[N] doubled, seq(float[?]) longer, optional(float[2]) same, bool has) {
        doubled = StringConcat(s, s)
        one = Constant<value_floats = [1.0]>()
        longer = SequenceInsert(list, one)
        same = Identity(maybe)
        has = OptionalHasElement(maybe)
    }""")
    ours, theirs = om2.InferenceSession(source), reference(source)
    assert described(ours) == described(theirs)
    for feed in (
        {
            "s": np.array(["é", "", "long word"], object),
            "list": [X[0], X[1, :2]],
            "maybe": X[0, :2],
        },
        {"s": np.array(["a", "b"]), "list": [X[2]], "maybe": None},
        {"s": np.array(["a"]), "list": []},
        {"s": ["x", "y"], "list": [X[0]]},
    ):
        assert_same(ours.run(None, feed), theirs.run(None, feed))
    assert_same(ours.run(["longer"], {"s": [], "list": (X[:, 1],)})[0][0], X[:, 1])
    for strings in np.array([b"ab"]), [b"ab"]:
        assert ours.run(["doubled"], {"s": strings, "list": []})[0].tolist() == ["abab"]
    for strings, message in (["a\0b"], "NUL"), ([1], "given int"), ([b"\xff"], "utf-8"):
        with pytest.raises(om2.InvalidArgument, match=f'input "s": .*{message}'):
            ours.run(None, {"s": np.array(strings, object), "list": []})
    with pytest.raises(om2.InvalidArgument, match="takes a list of arrays"):
        ours.run(None, {"s": ["a"], "list": X})


def test_maps_and_metadata_survive_in_the_package():
    source = model("""g (float[N,2] x) => (seq(map(int64,float)) a, seq(map(string,float)) b) {
        a = ai.onnx.ml.ZipMap<classlabels_int64s = [7, -3]>(x)
        maps = ai.onnx.ml.ZipMap<classlabels_strings = ["a=b", "é"]>(x)
        b = Identity(maps)
    }""")
    source.producer_name, source.domain, source.model_version = "maker", "org.example", 4
    source.doc_string, source.graph.doc_string = "Two\nlines", "About the graph"
    onnx.helper.set_model_props(source, {"names": '{0: "cat"}', "a=b%3D": "=", "empty": ""})
    ours = om2.InferenceSession(om2.compile(source))
    # ONNX Runtime has no Identity for maps.
    source.graph.node[1].output[0] = source.graph.node.pop().output[0]
    theirs = reference(source)
    assert described(ours) == described(theirs)
    for names in None, ["b"]:
        assert ours.run(names, {"x": X[:, :2]}) == theirs.run(names, {"x": X[:, :2].copy()})
    assert ours.run(None, {"x": X[:0, :2]}) == [[], []]
    for field, value in vars(ours.get_modelmeta()).items():
        assert value == getattr(theirs.get_modelmeta(), field)


def test_a_free_dimension_is_fixed_whatever_the_names():
    source = model("g (float[N] x, float[N] z) => (float[N] y) { y = Add(x, z) }")
    names = ["serving;x:0", "z"]
    for position, (port, name) in enumerate(zip(source.graph.input, names, strict=True)):
        port.name = source.graph.node[0].input[position] = name
        port.type.tensor_type.shape.dim[0].dim_param = "rows; all"
    options = om2.SessionOptions()
    options.add_free_dimension_override_by_name("rows; all", 3)
    inputs = om2.InferenceSession(source, options).get_inputs()
    assert [(port.name, port.shape) for port in inputs] == [(name, [3]) for name in names]


def test_session_options(tmp_path):
    options = om2.SessionOptions()
    options.intra_op_num_threads = 1000
    options.graph_optimization_level = om2.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.optimized_model_filepath = str(tmp_path / "saved.onnx")
    options.add_free_dimension_override_by_name("N", 3)
    providers = [("CUDAExecutionProvider", {"device_id": 0}), "CPUExecutionProvider"]
    with pytest.warns(UserWarning, match="CUDAExecutionProvider is not available"):
        session = om2.InferenceSession(SCALE, sess_options=options, providers=providers)
    assert session.get_providers() == om2.get_available_providers() == ["CPUExecutionProvider"]
    saved = om2.InferenceSession(options.optimized_model_filepath)
    assert session.get_inputs()[0].shape == saved.get_inputs()[0].shape == [3, None]
    assert_same(saved.run(["y"], FEED, om2.RunOptions()), [3 * X])
    with pytest.raises(AttributeError):
        options.intra_op_threads = 1
    with pytest.raises(om2.InvalidArgument, match="om2 bench --profile"):
        om2.InferenceSession(SCALE, om2.SessionOptions(enable_profiling=True))


def test_saving_never_replaces_the_model(tmp_path):
    path = tmp_path / "model.onnx"
    onnx.save(SCALE, path)
    with pytest.raises(om2.InvalidArgument, match="is the model itself"):
        om2.InferenceSession(path, om2.SessionOptions(optimized_model_filepath=path))
    assert onnx.load(path) == SCALE


def test_bindings_and_values(scale):
    y = np.zeros_like(X)
    binding = scale.io_binding()
    binding.bind_input("x", "cpu", 0, np.float32, X.shape, X.ctypes.data)
    binding.bind_ortvalue_input("k", om2.OrtValue.ortvalue_from_numpy(K))
    binding.bind_output("twice")
    binding.bind_output("y", "cpu", 0, onnx.TensorProto.FLOAT, y.shape, y.ctypes.data)
    scale.run_with_iobinding(binding)
    assert_same([*binding.copy_outputs_to_cpu(), y], [2 * K, 3 * X, 3 * X])
    binding.bind_cpu_input("x", X[:1])
    with pytest.raises(om2.InvalidArgument, match=r'"y" is float32\[3, 4\], and cannot take'):
        scale.run_with_iobinding(binding)

    values = {name: om2.OrtValue.ortvalue_from_numpy(array) for name, array in FEED.items()}
    assert_same(scale.run_with_ort_values(["y"], values)[0].numpy(), 3 * X)


def test_a_bound_output_is_written_in_place_unless_it_is_also_an_input(scale):
    x, y = np.ones((512, 512), np.float32), np.zeros((512, 512), np.float32)
    binding = scale.io_binding()
    binding.bind_cpu_input("x", x)
    binding.bind_cpu_input("k", K)
    binding.bind_ortvalue_output("y", om2.OrtValue(y))
    tracemalloc.start()
    scale.run_with_iobinding(binding)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < y.nbytes / 8
    assert np.all(y == 3)

    for target, expected in (y.T, 3), (x, 3), (x, 9):
        y.fill(0)
        binding.bind_ortvalue_output("y", om2.OrtValue(target))
        scale.run_with_iobinding(binding)
        assert np.all(target == expected)


def test_a_large_result_is_recycled_only_once_no_view_of_it_is_left(scale):
    def run(factor):
        return scale.run(["y"], {"x": np.ones((600, 600), np.float32), "k": np.array([factor])})[0]

    corner = run(1)[:2, :2]
    second = run(2)
    address, block = second.ctypes.data, weakref.ref(second.base)
    del second
    assert block() is not None
    later = [run(factor) for factor in (3, 4, 5)]
    assert later[0].ctypes.data == address
    assert [np.unique(each).item() for each in (corner, *later)] == [1, 3, 4, 5]


def test_a_run_in_the_background_reports_either_way(scale):
    reports = queue.Queue()
    scale.run_async(["y"], FEED, lambda *report: reports.put(list(report)), 1)
    assert_same(reports.get(timeout=60), [[3 * X], 1, ""])
    scale.run_async(["z"], FEED, lambda *report: reports.put(report), 2)
    assert 'no output "z"' in reports.get(timeout=60)[2]


def test_running_a_package_loads_no_compiler(digits):
    script = (
        "import om2, sys; om2.InferenceSession(sys.argv[1]); print(open('/proc/self/maps').read())"
    )
    maps = python(script, digits)
    assert "libom2.so" in maps and "libatc" not in maps and "glib" not in maps
