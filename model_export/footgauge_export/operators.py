"""Farthest-point sampling as an ONNX Loop of standard operators, the twin of `sampling.farthest_points`."""

import onnx

from footgauge_export.sampling import PADDING_SQUARED_NORM, SAMPLER_DOMAIN, SAMPLER_NAME

OPSET = 18

# `gaps` holds each point's squared distance to the nearest chosen one, and -1 for a point that is never to be chosen.
FARTHEST_POINTS = onnx.parser.parse_function(f"""
<domain: "{SAMPLER_DOMAIN}", opset_import: ["": {OPSET}]>
{SAMPLER_NAME} <count> (points) => (chosen) {{
    steps = Constant <value_int: int = @count> ()
    coordinate_axis = Constant <value_ints = [1]> ()
    last_axis = Constant <value_ints = [2]> ()
    padding = Constant <value_float = {PADDING_SQUARED_NORM}> ()
    unreached = Constant <value_float = 1e30> ()
    barred = Constant <value_float = -1.0> ()
    columns = Transpose <perm = [0, 2, 1]> (points)
    norms = ReduceSumSquare <keepdims = 0> (points, last_axis)
    eligible = Greater (norms, padding)
    first_gaps = Where (eligible, unreached, barred)
    some_index = ArgMax <axis = 1> (first_gaps)
    first_index = Sub (some_index, some_index)
    last_gaps, last_index, by_step = Loop (steps, "", first_gaps, first_index) <
        body = choose_one (int64 step, bool going, float[?, ?] gaps, int64[?, ?] index)
            => (bool still_going, float[?, ?] next_gaps, int64[?, ?] next_index, int64[?, ?] taken) {{
            still_going = Identity (going)
            taken = Identity (index)
            latest = GatherND <batch_dims = 1> (points, index)
            latest_column = Unsqueeze (latest, last_axis)
            offsets = Sub (columns, latest_column)
            squares = Mul (offsets, offsets)
            distances = ReduceSum <keepdims = 0> (squares, coordinate_axis)
            next_gaps = Min (gaps, distances)
            next_index = ArgMax <axis = 1> (next_gaps)
        }}
    >
    by_cloud = Transpose <perm = [1, 0, 2]> (by_step)
    chosen = Squeeze (by_cloud, last_axis)
}}
""")
