"""TFLite's operators that have no window, against LiteRT in floats and against TFLite Micro in integers."""

import numpy as np
from harness import Written
from tflite_models import Graph, TfliteCase, micro_calls, pack, table

i32, f32 = np.int32, np.float32
SHAPE = (1, 5, 7, 19)


class Floats(TfliteCase):
    def setUp(self):
        super().setUp()
        self.g = Graph(f32, self.dice)
        self.x = self.g.input(*SHAPE)

    def test_elementwise(self):
        g, x, y = self.g, self.x, self.g.input(7, 1)
        size = g.add("ADD", [g.add("ABS", [x], SHAPE), f32([0.5])], SHAPE, "Add")
        less = g.add("LESS", [x, y], SHAPE, dtype=bool)
        binary = ["MAXIMUM", "MINIMUM", "SQUARED_DIFFERENCE", "POW", "FLOOR_DIV", "FLOOR_MOD"]
        self.agrees(
            g,
            *(g.add(op, [x], SHAPE) for op in ("EXP", "SIN", "COS", "FLOOR", "CEIL", "ROUND", "SIGN", "SQUARE")),
            *(g.add(op, [size], SHAPE) for op in ("LOG", "SQRT", "RSQRT", "LOG_SOFTMAX", "RELU_0_TO_1")),
            *(g.add(op, [size, y], SHAPE) for op in binary),
            *(g.add("GELU", [x], SHAPE, "Gelu", approximate=flag) for flag in (False, True)),
            g.add("ATAN2", [x, g.add("COS", [size], SHAPE)], SHAPE),
            g.add("SELECT_V2", [g.add("LOGICAL_NOT", [less], SHAPE, dtype=bool), x, y], SHAPE),
            g.add("REDUCE_ANY", [less, i32([1])], (1, 7, 19), "Reducer", dtype=bool),
        )

    def test_reductions_and_products(self):
        g, x = self.g, self.x
        ops = ["MEAN", "SUM", "REDUCE_MAX", "REDUCE_MIN", "REDUCE_PROD"]
        self.agrees(
            g,
            *(g.add(op, [x, i32([1, -1])], (1, 7), "Reducer") for op in ops),
            g.add("ARG_MIN", [x, i32([2])], (1, 5, 19), "ArgMin", dtype=i32, outputType=2),
            g.add("CUMSUM", [x, np.array(2, i32)], SHAPE, "Cumsum", reverse=True),
            g.add("L2_NORMALIZATION", [x], SHAPE, "L2Norm"),
            g.add("BATCH_MATMUL", [x, x], (1, 5, 7, 7), "BatchMatMul", adjY=True),
            g.add(
                "COMPLEX_ABS", [g.add("RFFT2D", [x, i32([1, 32])], (1, 5, 1, 17), dtype=np.complex64)], (1, 5, 1, 17)
            ),
        )

    def test_an_empty_result_and_a_cast_of_complex_numbers(self):
        """Both are in what TensorFlow writes for a spectrogram."""
        g = self.g
        sizes = g.add("SHAPE", [self.x], (4,), "Shape", dtype=i32, outType=2)
        whole = g.add("SPLIT_V", [sizes, i32([4, 0]), np.array(0, i32)], (4,), "SplitV", dtype=i32, numSplits=2)
        g.operators[-1].outputs.append(g.tensor((0,), i32))
        rows = g.add("RESHAPE", [self.x, whole], SHAPE)
        bins = g.add("RFFT2D", [rows, i32([1, 32])], (1, 5, 1, 17), dtype=np.complex64)
        flat = g.add("SQUEEZE", [bins], (1, 5, 17), "Squeeze", dtype=np.complex64, squeezeDims=[-2])
        self.agrees(g, g.add("CAST", [flat], (1, 5, 17)))

    def test_a_response_norm_reaches_both_ways(self):
        """LiteRT's reference kernel leaves out the last neighbour, which its usual kernel and TensorFlow do not."""
        g, sample = self.g, self.g.inputs[self.x]
        fields = {"radius": 2, "bias": 1, "alpha": 0.3, "beta": 0.6}
        y = g.add("LOCAL_RESPONSE_NORMALIZATION", [self.x], SHAPE, "LocalResponseNormalization", **fields)
        sums = np.apply_along_axis(np.convolve, -1, sample**2, np.ones(5, f32), "same")
        self.check(self.save("model.tflite", g.file([y])), [sample], [sample / (1 + 0.3 * sums) ** 0.6])

    def test_data_movement(self):
        g, x = self.g, self.x
        best = g.add("ARG_MAX", [x, i32([1])], (1, 7, 19), "ArgMax", dtype=i32, outputType=2)
        self.agrees(
            g,
            g.add("GATHER", [x, i32([6, 0, 3])], (1, 5, 3, 19), "Gather", axis=2),
            g.add("GATHER", [self.floats(5, 2), best], (1, 7, 19, 2), "Gather"),
            g.add("GATHER_ND", [x, i32([[0, 4, 1], [0, 2, 6]])], (2, 19)),
            g.add("TILE", [x, i32([2, 1, 1, 2])], (2, 5, 7, 38)),
            g.add("PACK", [x, x], (1, 5, 2, 7, 19), "Pack", valuesCount=2, axis=2),
            g.add("REVERSE_V2", [x, i32([2])], SHAPE),
            g.add(
                "ONE_HOT",
                [best, np.array(5, i32), np.array(2, f32), np.array(0, f32)],
                (1, 7, 19, 5),
                "OneHot",
                axis=-1,
            ),
            g.add("MIRROR_PAD", [x, i32([[0, 0], [3, 2], [0, 4], [0, 0]])], (1, 10, 11, 19), "MirrorPad", mode=1),
        )

    def test_space_to_batch_around_a_convolution_is_its_dilation(self):
        g, blocks = self.g, i32([2, 2])
        spread = g.add("SPACE_TO_BATCH_ND", [self.x, blocks, i32([[2, 3], [2, 3]])], (4, 5, 6, 19))
        inputs = [spread, *g.weights(spread, (3, 3, 3, 19), 0)]
        inner = g.add("CONV_2D", inputs, (4, 3, 4, 3), "Conv2D", padding=1, strideH=1, strideW=1)
        self.agrees(g, g.add("BATCH_TO_SPACE_ND", [inner, blocks, i32([[0, 1], [0, 1]])], (1, 5, 7, 3)))
        self.assertEqual(self.ops(self.folder / "model.tflite"), ["conv"])


class Integers(TfliteCase):
    def test_int8_equals_tflite_micro(self):
        for _ in range(3):
            g = Graph(np.int8, self.dice)
            x, y = g.input(*SHAPE), g.input(*SHAPE)
            corners = [{}, {"alignCorners": True}, {"halfPixelCenters": True}]
            slopes = g.tensor((19,), np.int8, g.coding(0.004), g.random((19,)))
            self.equals_micro(
                g,
                *(g.add(op, [x], SHAPE) for op in ("HARD_SWISH", "ELU", "RELU", "ABS")),
                *(g.add(op, [x, i32([1, 2])], (1, 19), "Reducer") for op in ("MEAN", "SUM")),
                *(
                    g.add("RESIZE_BILINEAR", [x, i32([23, 9])], (1, 23, 9, 19), "ResizeBilinear", "same", **how)
                    for how in corners
                ),
                *(g.add(op, [x, y], SHAPE, dtype=bool) for op in ("LESS", "GREATER_EQUAL", "EQUAL")),
                g.add("MEAN", [x, i32([3])], (1, 5, 7), "Reducer"),
                g.add("LOGISTIC", [x], SHAPE, coding=(1 / 256, -128)),
                g.add("TANH", [x], SHAPE, coding=(1 / 128, 0)),
                g.add("SOFTMAX", [x], SHAPE, "Softmax", (1 / 256, -128), beta=1.5),
                g.add("LOG_SOFTMAX", [x], SHAPE, coding=(1 / 16, 127)),
                g.add("L2_NORMALIZATION", [x], SHAPE, "L2Norm", (1 / 128, 0)),
                g.add("PRELU", [x, slopes], SHAPE),
                g.add("SQUARED_DIFFERENCE", [x, y], SHAPE),
                g.add("SOFTMAX", [x], SHAPE, "Softmax", (2**-16, -32768), np.int16, beta=1.0),
                g.add("BATCH_MATMUL", [x, y], (1, 5, 7, 7), "BatchMatMul", g.coding(0.2), adjY=True),
            )

    def test_16x8_equals_tflite_micro(self):
        g, strides = Graph(np.int16, self.dice), {"strideH": 1, "strideW": 2}
        x, y = g.input(*SHAPE), g.input(*SHAPE)
        pool = {"filterHeight": 2, "filterWidth": 3, **strides}
        self.equals_micro(
            g,
            g.add("CONV_2D", [x, *g.weights(x, (6, 3, 3, 19), 0)], (1, 5, 4, 6), "Conv2D", **strides),
            g.add(
                "DEPTHWISE_CONV_2D",
                [x, *g.weights(x, (1, 3, 3, 19), 3)],
                (1, 5, 4, 19),
                "DepthwiseConv2D",
                depthMultiplier=1,
                **strides,
            ),
            *(g.add(op, [x], (1, 5, 4, 19), "Pool2D", "same", **pool) for op in ("MAX_POOL_2D", "AVERAGE_POOL_2D")),
            g.add("ADD", [x, y], SHAPE, "Add"),
            g.add("SUB", [x, y], SHAPE, "Sub"),
            g.add("MUL", [x, y], SHAPE, "Mul"),
            g.add("LEAKY_RELU", [x], SHAPE, "LeakyRelu", alpha=0.2),
            g.add("MEAN", [x, i32([1, 2])], (1, 19), "Reducer"),
            *(g.add(op, [x], SHAPE, coding=(2**-15, 0)) for op in ("LOGISTIC", "TANH")),
            g.add("SOFTMAX", [x], SHAPE, "Softmax", (2**-15, 0), beta=1.0),
        )

    def test_int4_weights(self):
        g = Graph(np.int8, self.dice)
        x = g.input(*SHAPE)
        weights, bias = g.weights(x, (3, 3, 3, 19), 0)
        buffer = g.buffers[g.tensors[weights].buffer]
        buffer.data, g.tensors[weights].type = buffer.data[: (len(buffer.data) + 1) // 2], 17
        self.equals_micro(
            g, g.add("CONV_2D", [x, weights, bias], (1, 5, 7, 3), "Conv2D", g.coding(0.003), strideH=1, strideW=1)
        )


class State(TfliteCase):
    def follows(self, path, calls, expected):
        """Over several calls, and again after a reset."""
        self.check(path, calls[0], expected[0], targets=[])
        for target in ("portable", "native"):
            written = Written(self, path, "--target", target)
            state = np.full(written.facts["state_bytes"], 0xFF, np.uint8)
            for _ in range(2):
                written.call("net_reset", state)
                for inputs, outputs in zip(calls, expected, strict=True):
                    self.same(written.run(inputs, [state]), outputs)

    def lstm(self, g, units=3):
        x, is_float = g.input(2, 4, 5), g.dtype == f32

        def constant(dtype, scale, *shape):
            values = g.random(shape) if dtype != i32 else self.dice.integers(-999, 999, shape, i32)
            return g.tensor(shape, values.dtype, table("QuantizationParameters", scale=[scale], zeroPoint=[0]), values)

        weights = [constant(g.dtype, 0.004 + 0.001 * i, units, 5 if i < 4 else units) for i in range(8)]
        biases = [constant(f32 if is_float else i32, 1e-4, units) for _ in range(4)]
        codings = [table("QuantizationParameters", scale=[s], zeroPoint=[z]) for s, z in ((0.007, 4), (2**-11, 0))]
        memory = [
            g.tensor((2, units), g.dtype, codings[0]),
            g.tensor((2, units), f32 if is_float else np.int16, codings[1]),
        ]
        for index in memory:
            g.tensors[index].isVariable = True
        inputs = [x, *weights, -1, -1, -1, *biases, -1, -1, *memory, -1, -1, -1, -1]
        options = {"fusedActivationFunction": 4, "cellClip": 10.0}
        return g.add(
            "UNIDIRECTIONAL_SEQUENCE_LSTM", inputs, (2, 4, units), "UnidirectionalSequenceLSTM", (0.007, 4), **options
        )

    def test_an_lstm_keeps_its_state(self):
        for g in self.graphs():
            y, calls = self.lstm(g), [[g.random((2, 4, 5))] for _ in range(3)]
            self.follows(self.save("model.tflite", g.file([y])), calls, list(micro_calls(g, [y], calls)))

    def test_a_long_run_of_an_integer_lstm_rounds_as_micro_does(self):
        """A scale that is off in its seventh digit shows only at ties, which take thousands of values."""
        g = Graph(np.int8, self.dice)
        y, calls = self.lstm(g, 64), [[g.random((2, 4, 5))] for _ in range(300)]
        self.follows(self.save("model.tflite", g.file([y])), calls, list(micro_calls(g, [y], calls)))

    def test_a_variable_starts_from_its_first_value(self):
        g, first = Graph(f32, self.dice), self.floats(6)

        def handle():
            made = g.add(
                "VAR_HANDLE", [], (), "VarHandle", table("QuantizationParameters"), sharedName="sum", container=""
            )
            g.tensors[made].type = 13
            return made

        def without_output(op, inputs, *options, **fields):
            g.add(op, inputs, (), *options, **fields)
            g.operators[-1].outputs = []

        without_output("ASSIGN_VARIABLE", [handle(), first])
        start, g.operators = table("SubGraph", tensors=g.tensors, inputs=[], outputs=[], operators=g.operators), []
        without_output("CALL_ONCE", [], "CallOnce", initSubgraphIndex=1)
        variable = handle()
        y = g.add("ADD", [g.input(6), g.add("READ_VARIABLE", [variable], (6,))], (6,), "Add")
        without_output("ASSIGN_VARIABLE", [variable, y])
        main = table("SubGraph", tensors=g.tensors, inputs=list(g.inputs), outputs=[y], operators=g.operators)
        model = table("Model", version=3, operatorCodes=g.codes, subgraphs=[main, start], buffers=g.buffers)
        samples = self.floats(3, 6)
        sums = first + samples.cumsum(axis=0)
        self.follows(self.save("model.tflite", pack(model)), [[x] for x in samples], [[y] for y in sums])
