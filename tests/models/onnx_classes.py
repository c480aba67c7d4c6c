"""Each function adds one class of ONNX's operators on a float tensor of SHAPE, and gives their outputs."""

import numpy as np
from onnx import TensorProto

SHAPE = (2, 6, 5, 19)
f32 = np.float32


def functions(case, g, x):
    unit, positive = g.Mul(g.Tanh(x), f32(0.9)), g.Add(g.Abs(x), f32(1.01))
    anywhere = "Exp Erf Sin Cos Atan Sinh Cosh Asinh Floor Ceil Round Sign Softsign Mish Selu Celu Shrink Gelu"
    return [
        *(getattr(g, op)(x) for op in anywhere.split()),
        *(op(unit) for op in (g.Tan, g.Asin, g.Acos, g.Atanh)),
        *(op(positive) for op in (g.Sqrt, g.Log, g.Reciprocal, g.Acosh)),
        g.Gelu(x, approximate="tanh"),
        g.ThresholdedRelu(x, alpha=0.3),
        g.Pow(positive, unit),
        g.Pow(x, f32(3)),
        g.Mod(x, f32(0.75), fmod=1),
        g.Max(x, unit, case.floats(5, 1)),
        g.Min(x, unit),
        g.Mean(x, unit, positive),
    ]


def logic(case, g, x):
    other = case.floats(6, 1, 19)
    low, high = g.Less(x, other), g.GreaterOrEqual(x, f32(0.25))
    whole = g.Cast(g.Mul(x, f32(9)), to=TensorProto.INT64)
    return [
        *(op(low, high) for op in (g.And, g.Or, g.Xor)),
        *(op(g.Round(x), f32(1)) for op in (g.Equal, g.Greater, g.LessOrEqual)),
        *(op(whole, [-4]) for op in (g.Div, g.Mod, g.Max, g.BitwiseXor, g.Less)),
        g.IsNaN(g.Sqrt(x)),
        g.IsInf(g.Reciprocal(g.Relu(x))),
        g.Where(g.Not(low), x, other),
        g.Where(high, whole, g.Neg(whole)),
    ]


def reductions(_, g, x):
    ops = [g.ReduceSum, g.ReduceMean, g.ReduceMax, g.ReduceMin, g.ReduceL1, g.ReduceL2, g.ReduceLogSumExp]
    return [
        *(op(x, axes, keepdims=len(axes) % 2) for op in ops for axes in ([-1], [1], [0, 2])),
        g.ReduceProd(x, [2]),
        g.ReduceSumSquare(x, [2, 3]),
        *(op(x, axis=axis) for op in (g.ArgMax, g.ArgMin, g.LogSoftmax, g.Hardmax) for axis in (1, 3)),
        g.ArgMax(g.Round(x), axis=3, select_last_index=1),
        *g.TopK(x, [4], outputs=2),
        *g.TopK(x, [2], axis=1, largest=0, outputs=2),
        g.CumSum(x, 1),
        g.CumSum(x, 3, exclusive=1, reverse=1),
    ]


def norms(case, g, x):
    return [
        g.LayerNormalization(x, case.floats(19), case.floats(19)),
        g.LayerNormalization(x, case.floats(5, 19), axis=2),
        g.InstanceNormalization(x, case.floats(6), case.floats(6)),
        g.GroupNormalization(x, case.floats(6), case.floats(6), num_groups=2),
        g.LpNormalization(x, axis=1),
        g.MeanVarianceNormalization(x),
        g.LRN(x, size=3, alpha=0.5),
    ]


def products(case, g, x):
    turned = g.Transpose(x, perm=[0, 1, 3, 2])
    signal = g.Reshape(x, [2, 570, 1])
    return [
        g.MatMul(g.Softmax(g.MatMul(x, turned)), x),
        g.MatMul(turned, x),
        g.MatMul(case.floats(7, 5), x),
        g.MatMul(x, case.floats(6, 19, 35)),
        g.Einsum(x, x, equation="bhid,bhjd->bij"),
        g.DFT(g.Unsqueeze(x, [4]), "", np.int64(3), onesided=1),
        g.STFT(signal, 40, g.HannWindow(64), 64),
    ]


def indexing(case, g, x):
    best = g.ArgMax(x, axis=1)
    places = g.Concat(best, g.Mod(best, [2]), axis=1)
    pooled, indices = g.MaxPool(x, pads=[0, 0, 1, 1], kernel_shape=[2, 2], strides=[2, 2], outputs=2)
    return [
        g.Gather(x, [[4, 0], [-1, 2]], axis=2),
        g.Gather(case.floats(6, 3), best),
        g.GatherElements(x, places, axis=1),
        g.GatherND(x, [[1, 5], [0, 2]]),
        g.ScatterElements(x, best, g.ReduceMin(x, [1]), axis=1, reduction="add"),
        g.ScatterND(x, [[1, 3]], case.floats(1, 5, 19)),
        g.Tile(x, [1, 2, 1, 2]),
        g.OneHot(best, 6, f32([-1, 2])),
        g.Trilu(x, 1),
        indices,
        g.MaxUnpool(pooled, indices, kernel_shape=[2, 2], strides=[2, 2]),
    ]


def sampling(case, g, x):
    grid = g.Tanh(g.Slice(x, [0, 0], [3, 2], [1, 3]))
    return [
        g.Resize(x, "", f32([1, 1, 2, 1.5]), mode="cubic"),
        g.Resize(x, "", "", [2, 6, 3, 7], mode="linear", antialias=1),
        g.Resize(x, "", "", [2, 6, 4, 9], mode="cubic", exclude_outside=1, cubic_coeff_a=-0.5),
        g.GridSample(x, g.Mul(grid, f32(1.2))),
        g.GridSample(x, grid, padding_mode="border", align_corners=1),
        g.LpPool(x, kernel_shape=[2, 3]),
    ]


def recurrences(case, g, x):
    frames = g.Reshape(g.Slice(x, [0], [1]), [6, 5, 19])

    def layer(op, gates, ways, outputs, *more, **attributes):
        weights = [case.floats(ways, gates * 7, size, size=0.3) for size in (19, 7)]
        bias = case.floats(ways, gates * 14)
        return op(frames, *weights, bias, *more, hidden_size=7, outputs=outputs, **attributes)

    memory = ["", case.floats(1, 5, 7), case.floats(1, 5, 7), case.floats(1, 21)]
    return [
        *layer(g.LSTM, 4, 2, 3, direction="bidirectional"),
        *layer(g.LSTM, 4, 1, 3, *memory),
        *layer(g.GRU, 3, 1, 2, linear_before_reset=1),
        *layer(g.GRU, 3, 1, 2, direction="reverse"),
        *layer(g.RNN, 1, 1, 2, activations=["Relu"]),
    ]


CLASSES = [functions, logic, reductions, norms, products, indexing, sampling, recurrences]
