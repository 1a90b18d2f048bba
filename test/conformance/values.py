"""Strings, what exporters write, and the small types, where ONNX's own cases are thin.

The models go through the two commands with .npy files. ONNX Runtime judges the first two, and
ml_dtypes the small types.
"""

import contextlib
import itertools
import json
import os
import random
import subprocess
import tempfile
import unittest
from pathlib import Path

import ml_dtypes
import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper, parser

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime

BIN = Path(os.environ.get("ATC_BUILD", "build")).resolve() / "bin"
ML, MICROSOFT = {"domain": "ai.onnx.ml"}, {"domain": "com.microsoft"}
OPSETS = [
    helper.make_opsetid(*each) for each in (("", 21), ("ai.onnx.ml", 4), ("com.microsoft", 1))
]
node = helper.make_node


def words(alphabet, count, longest):
    chance = random.Random(1)
    texts = ["".join(chance.choices(alphabet, k=chance.randint(0, longest))) for _ in range(count)]
    return np.array(texts)


def model_of(nodes, inputs, opsets=OPSETS):
    """Every size is open, and every result that no node reads is an output."""
    declared = [
        helper.make_tensor_value_info(
            name,
            TensorProto.STRING if x.dtype.kind == "U" else helper.np_dtype_to_tensor_dtype(x.dtype),
            [f"{name}{axis}" for axis in range(x.ndim)],
        )
        for name, x in inputs.items()
    ]
    read = {name for each in nodes for name in each.input}
    results = [name for each in nodes for name in each.output if name not in read]
    outputs = [onnx.ValueInfoProto(name=name) for name in results]
    graph = helper.make_graph(nodes, "values", declared, outputs)
    return helper.make_model(graph, opset_imports=opsets, ir_version=10)


class Refusal(Exception):
    pass


def command(folder, program, *arguments):
    result = subprocess.run(
        [BIN / program, *arguments], cwd=folder, capture_output=True, text=True, check=False
    )
    assert result.returncode >= 0, result.stderr
    if result.returncode != 0:
        raise Refusal(result.stderr)
    return result.stdout


@contextlib.contextmanager
def compiled(model, *flags):
    with tempfile.TemporaryDirectory() as folder:
        onnx.save(model, f"{folder}/m.onnx")
        command(folder, "atc", "--model=m.onnx", "--output=m", *flags)
        yield folder


def run(model, inputs, *flags):
    with compiled(model, *flags) as folder:
        for name, x in inputs.items():
            np.save(f"{folder}/{name}.npy", x)
        files = [f"--input={name}.npy" for name in inputs]
        command(folder, "om2", "run", "m.om", *files, "--output-dir=.")
        return [np.load(f"{folder}/output_{i}.npy") for i in range(len(model.graph.output))]


class AgainstOnnxRuntime(unittest.TestCase):
    def agree(self, model, **inputs):
        model = model if isinstance(model, onnx.ModelProto) else model_of(model, inputs)
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 3
        session = onnxruntime.InferenceSession(model.SerializeToString(), options)
        fed = {name: x.astype(object) if x.dtype.kind == "U" else x for name, x in inputs.items()}
        results = zip(model.graph.output, run(model, inputs), session.run(None, fed), strict=True)
        for output, actual, expected in results:
            with self.subTest(output.name):
                self.assertEqual(actual.shape, expected.shape)
                np.testing.assert_array_equal(actual.astype(expected.dtype), expected)


class Strings(AgainstOnnxRuntime):
    def test_patterns(self):
        patterns = [
            r"(a|b1)*[^a]?|",
            r"(?i)[a-cé]{2,3}k?\PL",
            r"(?s:.)\W+.{0,2}?",
            r"(?m).*$\n^\w*\b.*\B",
            r"[[:upper:]\d\-]+\x{e9}?\Q-]\E?|[]\s]+",
            r"(?P<n>\p{Greek}|\p{Lu})+(?i:A|(?-i)b)*😀?",
        ]
        nodes = [node("RegexFullMatch", ["x"], [each], pattern=each) for each in patterns]
        self.agree(nodes, x=words("aabAB1 \n-]éÉλ\u212a😀", 4000, 4))

    def test_bad_patterns_are_refused(self):
        x = {"x": np.array(["a"])}
        for pattern in (
            r"(a)\1",
            "(?=a)",
            "(a",
            "a)",
            "[b-a]",
            "a**",
            "[a",
            r"\p{Foo}",
            ".*a.{40}",
        ):
            with self.subTest(pattern), self.assertRaisesRegex(Refusal, "pattern"):
                run(model_of([node("RegexFullMatch", ["x"], ["y"], pattern=pattern)], x), x)

    def test_split(self):
        x = words("aab  é\t", 200, 9).reshape(20, 10)
        ways = [("a", -1), ("aa", 2), ("aab", -1), ("", -1), ("", 1)]
        nodes = [
            node("StringSplit", ["x"], [f"y{i}", f"n{i}"], delimiter=delimiter, maxsplit=most)
            for i, (delimiter, most) in enumerate(ways)
        ]
        results = iter(run(model_of(nodes, {"x": x}), {"x": x}))
        for delimiter, most in ways:
            parts, counts = next(results), next(results)
            for text, row, count in zip(
                x.flat, parts.reshape(x.size, -1), counts.flat, strict=True
            ):
                wanted = (
                    text.split(delimiter, most) if delimiter else text.strip().split(None, most)
                )
                self.assertEqual(count, len(wanted))
                self.assertEqual(list(row), wanted + [""] * (len(row) - count))

    def test_case_and_stop_words(self):
        x = np.append(words("aBéЖȺ𐐀1", 100, 3), "Ȁ" * 200)
        nodes = [
            node(
                "StringNormalizer", ["x"], ["y"], case_change_action="LOWER", stopwords=["b", "É"]
            ),
            node("StringNormalizer", ["x"], ["z"], case_change_action="UPPER"),
        ]
        lower, upper = run(model_of(nodes, {"x": x}), {"x": x})
        self.assertEqual(list(lower), [w.lower() for w in x if w.lower() not in ("b", "é")])
        self.assertEqual(list(upper), [w.upper() for w in x])

    def test_moves_and_comparisons(self):
        text = """<ir_version: 10, opset_import: ["": 21]>
        g (string[n] x, string[m, 1] y, int64 turns) => (string[?, ?] w, string[?] g, string[?] l) {
            same = Equal(x, y)
            joined = StringConcat(y, x)
            none = Constant<value_string = "none">()
            w = Where(same, none, joined)
            flat = Constant<value_ints = [-1]>()
            row = Reshape(y, flat)
            both = Concat<axis = 0>(x, row)
            picks = Constant<value_ints = [-1, 0, 21]>()
            g = Gather(both, picks)
            l = Loop(turns, "", g) <body = b (int64 i, bool c, string[?] s)
                                             => (bool d, string[?] t) {
                d = Identity(c)
                number = Cast<to = 8>(i)
                longer = StringConcat(s, number)
                t = Concat<axis = 0>(longer, row)
            }>
        }"""
        y = words("ab", 6, 5).reshape(6, 1)
        self.agree(parser.parse_model(text), x=words("ab", 20, 2), y=y, turns=np.array(3))

    def test_numbers(self):
        reals = np.array([0, -0.0, 1, 0.1, -1e-7, 3e38, 1e-45, 16777216, np.inf, np.nan], "f")
        texts = np.array(
            ["0", "-.5", "+1.e3", " 0.1", "0.30000000000000004", "1E-300", "-Inf", "nAn"]
        )
        whole = np.array([0, -1, 2**63 - 1, -(2**63)])
        nodes = [
            node("Cast", ["reals"], ["a"], to=TensorProto.STRING),
            node("Cast", ["texts"], ["b"], to=TensorProto.DOUBLE),
            node("Cast", ["whole"], ["c"], to=TensorProto.STRING),
            node("Cast", ["c"], ["d"], to=TensorProto.INT64),
        ]
        self.agree(nodes, reals=reals, texts=texts, whole=whole)
        x = {"x": np.array(["1", "1,5"])}
        with self.assertRaisesRegex(Refusal, "must be a number"):
            run(model_of([node("Cast", ["x"], ["y"], to=TensorProto.FLOAT)], x), x)

    def test_tables(self):
        keys = sorted(set(words("abc", 60, 4)))
        grams = [*keys[:9], *itertools.chain(*itertools.product(keys[:4], repeat=2))]
        numbers = list(range(len(keys)))
        nodes = [
            node("LabelEncoder", ["x"], ["a"], keys_strings=keys, values_strings=keys[::-1], **ML),
            node("CategoryMapper", ["x"], ["n"], cats_strings=keys, cats_int64s=numbers, **ML),
            node("LabelEncoder", ["n"], ["b"], keys_int64s=[3, 1], values_floats=[0.5, 2.0], **ML),
            node(
                "TfIdfVectorizer",
                ["x"],
                ["c"],
                mode="TFIDF",
                min_gram_length=1,
                max_gram_length=2,
                max_skip_count=2,
                ngram_counts=[0, 9],
                ngram_indexes=list(range(25))[::-1],
                pool_strings=grams,
                weights=[float(i) for i in range(25)],
            ),
        ]
        self.agree(nodes, x=words("aaabc", 600, 5).reshape(6, 100))


class Features(AgainstOnnxRuntime):
    def test_tokens(self):
        def tokenizer(name, mark=0, mincharnum=1, **way):
            way |= {"mark": mark, "mincharnum": mincharnum, "pad_value": "#é"}
            return node("Tokenizer", ["x"], [name], **way, **MICROSOFT)

        nodes = [
            tokenizer("words", tokenexp=r"\b[ab]+|b ,|é*", mincharnum=2),
            tokenizer("characters", tokenexp=".", mark=1),
            tokenizer("pieces", separators=[" +", "^b|,é"], mincharnum=2, mark=1),
            tokenizer("nothing", tokenexp="z", mark=1),
            tokenizer("overshoots", tokenexp="a|a[ab]+,|b+é|[ ,]a.*😀"),
        ]
        self.agree(nodes, x=words("aab ,é\n😀", 300, 12).reshape(100, 3))

    def test_padding_counts_if_the_pool_has_it(self):
        cut = {"mark": 0, "mincharnum": 1, "tokenexp": "[ab]+", **MICROSOFT}
        count = {
            "mode": "TF",
            "min_gram_length": 1,
            "max_gram_length": 2,
            "max_skip_count": 1,
            "ngram_counts": [0, 2],
            "ngram_indexes": [0, 1, 2, 1],
            "pool_strings": ["a", "b", "a", "b", "b", "b"],
        }
        nodes = []
        for pad in "b#":
            nodes += [
                node("Tokenizer", ["x"], [f"tokens {pad}"], pad_value=pad, **cut),
                node("Flatten", [f"tokens {pad}"], [f"rows {pad}"]),
                node("TfIdfVectorizer", [f"rows {pad}"], [pad], **count),
            ]
        self.agree(nodes, x=words("ab  ", 50, 20).reshape(50, 1))

    def test_hashes(self):
        inputs = {
            "texts": words("abé", 40, 9).reshape(4, 10),
            "narrow": np.array([0, -1, 7], np.int32),
            "wide": np.array([0.1, -3e200]),
        }
        nodes = [
            node("MurmurHash3", [name], [f"y{i}"], positive=i % 2, seed=-i, **MICROSOFT)
            for i, name in enumerate(inputs)
        ]
        self.agree(nodes, **inputs)

    def test_distances(self):
        nodes = [
            node("CDist", ["x", "y"], [metric], metric=metric, **MICROSOFT)
            for metric in ("euclidean", "sqeuclidean")
        ]
        self.agree(nodes, x=np.arange(12.0).reshape(4, 3), y=np.arange(15.0).reshape(5, 3) % 4)

    def test_nan_is_no_category(self):
        nodes = [node("OneHotEncoder", ["x"], ["y"], cats_int64s=[2, 0], **ML)]
        self.agree(nodes, x=np.array([0, np.nan, 2, 1], "f"))

    def test_labels_of_a_map_are_kept(self):
        for kind, labels in (("int64s", [7, -2]), ("strings", ['a,"b"', "é=\n"])):
            nodes = [
                node("ZipMap", ["x"], ["z"], **{f"classlabels_{kind}": labels}, **ML),
                node("Identity", ["z"], ["y"]),
            ]
            with compiled(model_of(nodes, {"x": np.ones((1, 2), "f")})) as folder:
                package = json.loads(command(folder, "om2", "inspect", "m.om", "--json"))
            self.assertEqual(json.loads(package["attributes"]["output.0.labels"]), labels)


def parsed(text):
    return parser.parse_model(f'<ir_version: 10, opset_import: ["": 21]> g {text}')


class Shapes(AgainstOnnxRuntime):
    def test_a_name_ties_only_sizes_that_must_be_equal(self):
        model = parsed("""(float[n] past, float[n] x, float[n] mask) => (float[?] y) {
            both = Concat<axis = 0>(past, x)
            y = Mul(both, mask)
        }""")
        self.agree(model, past=np.ones(3, "f"), x=np.zeros(1, "f"), mask=np.arange(4, dtype="f"))

        model = parsed("""(float[n] x, float[n] mask) => (float[?] y) {
            zero = Constant<value_ints = [0]>()
            length = Shape(x)
            start = Slice(mask, zero, length)
            y = Mul(x, start)
        }""")
        self.agree(model, x=np.ones(2, "f"), mask=np.arange(5, dtype="f"))

        model = parsed("(float[n] x, float[n] z) => (float[?] y) { y = Add(x, z) }")
        inputs = {"x": np.arange(2, dtype="f"), "z": np.ones(1, "f")}
        with self.assertRaisesRegex(Refusal, r"one name.*--separate_dimensions"):
            run(model, inputs)
        for remedy in ("--separate_dimensions", "--input_shape=z:?"):
            self.assertEqual(run(model, inputs, remedy)[0].tolist(), [1, 2])

    def test_a_stack_of_caches_keeps_one_size_apart_from_its_mask(self):
        pasts = [f"past{i}" for i in range(8)]
        ports = ", ".join(f"float[n] {name}" for name in ["x", "mask", "key", "value", *pasts])
        model = parsed(f"""({ports}) => (float[?] y) {{
            keys = Concat<axis = 0>(key, x)
            values = Concat<axis = 0>(value, x)
            scores = Mul(mask, keys)
            weighted = Mul(mask, values)
            y = Concat<axis = 0>(scores, weighted, {", ".join(pasts)})
        }}""")
        with compiled(model) as folder:
            package = json.loads(command(folder, "om2", "inspect", "m.om", "--json"))
        symbols = [port["open"][0]["symbol"] for port in package["inputs"]]
        self.assertEqual(symbols, [0, 1, 2, 2] + [3] * len(pasts))

    def test_a_rank_is_guessed_again_within_a_branch(self):
        model = parsed("""(float[n, 3] x, bool go) => (float[?] y) {
            y = If(go) <else_branch = e () => (float[1] z) { z = Constant<value_floats = [1.0]>() },
                        then_branch = t () => (float[?] w) {
                n = Shape<end = 1>(x)
                one = Constant<value_ints = [1]>()
                is_one = Equal(n, one)
                s = If(is_one) <
                    else_branch = keep () => (float[] k) { k = Identity(x) },
                    then_branch = drop () => (float[] d) { d = ReduceSum<keepdims = 0>(x, one) }
                >
                w = Einsum<equation = "i">(s)
            }>
        }""")
        self.agree(model, x=np.ones((1, 3), "f"), go=np.array(True))


class SmallTypes(unittest.TestCase):
    NAMES = ("float8_e4m3fn", "float8_e4m3fnuz", "float8_e5m2", "float8_e5m2fnuz", "float4_e2m1fn")

    def test_every_half_float_converts_and_moves(self):
        halves = np.arange(1 << 16, dtype=np.uint16).view(np.float16)
        x = {"x": halves[~np.isnan(halves)].astype(np.float32).reshape(2, -1)}
        types = [np.dtype(getattr(ml_dtypes, name)) for name in self.NAMES]
        nodes = []
        for i, each in enumerate(types):
            to = helper.np_dtype_to_tensor_dtype(each)
            nodes += [
                node("Cast", ["x"], [f"a{i}"], to=to, saturate=0),
                node("Transpose", [f"a{i}"], [f"b{i}"]),
                node("Cast", [f"b{i}"], [f"c{i}"], to=TensorProto.FLOAT),
            ]
        for each, actual in zip(types, run(model_of(nodes, x), x), strict=True):
            np.testing.assert_array_equal(
                actual, x["x"].astype(each).astype("f").T, err_msg=each.name
            )

    def test_packed_constants_meet_unpacked_inputs(self):
        x = {"x": np.array([-8, 7, -1], ml_dtypes.int4)}
        constant = numpy_helper.from_array(np.array([1, -2, 3], ml_dtypes.int4))
        nodes = [
            node("Constant", [], ["c"], value=constant),
            node("Concat", ["x", "c"], ["joined"], axis=0),
            node("Cast", ["joined"], ["y"], to=TensorProto.INT32),
            node("Identity", ["joined"], ["z"]),
        ]
        y, z = run(model_of(nodes, x), x)
        self.assertEqual(y.tolist(), [-8, 7, -1, 1, -2, 3])
        self.assertEqual(z.view(ml_dtypes.int4).astype(int).tolist(), y.tolist())


if __name__ == "__main__":
    unittest.main()
