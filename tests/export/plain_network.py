"""The published network, layer by layer, with no shortcut taken and no code shared with the package.

Its state dict has the authors' names and shapes, so it supplies official-style checkpoints, the answers that their
conversions must give, and the benchmark's baseline. Tensors are (batch, channels, points[, neighbours]).
"""

import torch
from torch import nn

NEIGHBOURS = 16


def pick(features, indices):
    """(B, C, N) at indices (B, ...) -> (B, C, ...)."""
    flat = indices.flatten(1)[:, None].expand(-1, features.shape[1], -1)
    return features.gather(2, flat).unflatten(2, indices.shape[1:])


def farthest(points, count):
    gaps = torch.where(points.square().sum(1) > 1e-3, torch.inf, -1.0)
    chosen = [torch.zeros(len(points), 1, dtype=torch.long)]
    while len(chosen) < count:
        gaps = gaps.minimum((points - pick(points, chosen[-1])).square().sum(1))
        chosen.append(gaps.argmax(1, keepdim=True))
    return pick(points, torch.cat(chosen, 1))


def nearest(centres, points):
    return torch.cdist(centres.mT, points.mT).topk(NEIGHBOURS, largest=False).indices


def with_code(features, code):
    return torch.cat([features, code.expand(-1, -1, features.shape[2])], 1)


def two_layers(inputs, hidden, outputs):
    return nn.Sequential(nn.Conv1d(inputs, hidden, 1), nn.ReLU(), nn.Conv1d(hidden, outputs, 1))


def normed_layers(inputs, hidden, outputs):
    return nn.Sequential(nn.Conv2d(inputs, hidden, 1), nn.BatchNorm2d(hidden), nn.ReLU(), nn.Conv2d(hidden, outputs, 1))


class Plain(nn.Module):
    def __init__(self, *widths):
        super().__init__()
        self.mlp = two_layers(*widths)

    def forward(self, x):
        return self.mlp(x)


class Residual(nn.Module):
    def __init__(self, inputs, hidden, outputs):
        super().__init__()
        self.conv_1 = nn.Conv1d(inputs, hidden, 1)
        self.conv_2 = nn.Conv1d(hidden, outputs, 1)
        self.conv_shortcut = nn.Conv1d(inputs, outputs, 1)

    def forward(self, x):
        return self.conv_2(self.conv_1(x).relu()) + self.conv_shortcut(x)


class Abstraction(nn.Module):
    def __init__(self, centres, features, hidden, outputs):
        super().__init__()
        self.centres = centres
        self.mlp_conv = nn.ModuleList(
            nn.ModuleDict({"conv": nn.Conv2d(before, after, 1), "bn": nn.BatchNorm2d(after)})
            for before, after in ((3 + features, hidden), (hidden, outputs))
        )

    def forward(self, points, features):
        if self.centres is None:
            centres, groups = None, torch.cat([points, features], 1)[:, :, None]
        else:
            centres = farthest(points, self.centres)
            near = nearest(centres, points)
            groups = torch.cat([pick(points, near) - centres[..., None], pick(features, near)], 1)
        return centres, self.mlp_conv[1].conv(self.mlp_conv[0].conv(groups).relu()).amax(3)


class Attention(nn.Module):
    def __init__(self, features, width):
        super().__init__()
        self.conv_key, self.conv_query, self.conv_value = (nn.Conv1d(features, width, 1) for _ in range(3))
        self.pos_mlp = normed_layers(3, width, width)
        self.attn_mlp = normed_layers(width, 4 * width, width)

    def attend(self, points, query, key, value):
        near = nearest(points, points)
        position = self.pos_mlp(points[..., None] - pick(points, near))
        logits = self.attn_mlp(self.conv_query(query)[..., None] - pick(self.conv_key(key), near) + position)
        return (logits.softmax(3) * (self.conv_value(value)[..., None] + position)).sum(3)


class Transformer(Attention):
    def __init__(self, features, width):
        super().__init__(width, width)
        self.linear_start = nn.Conv1d(features, width, 1)
        self.linear_end = nn.Conv1d(width, features, 1)

    def forward(self, points, features):
        narrow = self.linear_start(features)
        return features + self.linear_end(self.attend(points, narrow, narrow, narrow))


class SkipTransformer(Attention):
    def __init__(self, features, width):
        super().__init__(features, width)
        self.mlp_v = Residual(2 * features, features, features)
        self.conv_end = nn.Conv1d(width, features, 1)

    def forward(self, points, key, query):
        value = self.mlp_v(torch.cat([key, query], 1))
        return value + self.conv_end(self.attend(points, query, key, value))


class Encoder(nn.Module):
    def __init__(self, width, code):
        super().__init__()
        self.sa_module_1 = Abstraction(512, 3, width // 2, width)
        self.transformer_1 = Transformer(width, width // 2)
        self.sa_module_2 = Abstraction(128, width, width, 2 * width)
        self.transformer_2 = Transformer(2 * width, width // 2)
        self.sa_module_3 = Abstraction(None, 2 * width, 4 * width, code)

    def forward(self, points):
        points, features = self.sa_module_1(points, points)
        points, features = self.sa_module_2(points, self.transformer_1(points, features))
        return self.sa_module_3(points, self.transformer_2(points, features))[1]


class Seeds(nn.Module):
    def __init__(self, width, code, count):
        super().__init__()
        self.ps = nn.ConvTranspose1d(code, width, count)
        self.mlp_1 = Residual(width + code, width, width)
        self.mlp_2 = Residual(width, width // 2, width)
        self.mlp_3 = Residual(width + code, width, width)
        self.mlp_4 = two_layers(width, width // 2, 3)

    def forward(self, code):
        features = self.mlp_2(self.mlp_1(with_code(self.ps(code), code)))
        return self.mlp_4(self.mlp_3(with_code(features, code)))


class Upper(nn.Module):
    def __init__(self, width, code, factor):
        super().__init__()
        self.factor = factor
        self.mlp_1 = Plain(3, width // 2, width)
        self.mlp_2 = Plain(2 * width + code, 2 * width, width)
        self.skip_transformer = SkipTransformer(width, width // 2)
        self.mlp_ps = Plain(width, width // 2, width // 4)
        self.ps = nn.ConvTranspose1d(width // 4, width, factor, stride=factor, bias=False)
        self.mlp_delta_feature = Residual(2 * width, width, width)
        self.mlp_delta = Plain(width, width // 2, 3)

    def forward(self, parents, code, key):
        features = self.mlp_1(parents)
        query = self.mlp_2(with_code(with_code(features, features.amax(2, keepdim=True)), code))
        context = self.skip_transformer(parents, query if key is None else key, query)
        children = self.ps(self.mlp_ps(context))
        key = self.mlp_delta_feature(torch.cat([children, context.repeat_interleave(self.factor, 2)], 1))
        return self.mlp_delta(key.relu()), key


class PlainNetwork(nn.Module):
    """The defaults are the published 2,048-point model. Its weights are random but seeded."""

    def __init__(self, width=128, code=512, seeds=256, up_factors=(1, 2, 2)):
        super().__init__()
        self.feat_extractor = Encoder(width, code)
        uppers = nn.ModuleList(Upper(width, code, factor) for factor in up_factors)
        self.decoder = nn.ModuleDict({"decoder_coarse": Seeds(width, code, seeds), "uppers": uppers})
        self.eval().requires_grad_(False)
        generator = torch.Generator().manual_seed(0)
        for name, tensor in self.state_dict().items():
            if tensor.ndim > 1:  # Scaled to keep the signal alive, so that a wrong layer shows in the output.
                fan_in = tensor.shape[0 if ".ps." in name else 1]
                tensor.normal_(0, (0.25 if len(tensor) == 3 else 1.2) * fan_in**-0.5, generator=generator)
            elif tensor.ndim == 1:
                tensor.normal_(float(name.endswith(("weight", "var"))), 0.1, generator=generator)

    def forward(self, partial, num_p0=512, radius=1.0, bounding=True):
        code = self.feat_extractor(partial.mT)
        points, key = farthest(torch.cat([self.decoder.decoder_coarse(code), partial.mT], 2), num_p0), None
        for step, upper in enumerate(self.decoder.uppers):
            offsets, key = upper(points, code, key)
            points = points.repeat_interleave(upper.factor, 2) + (
                offsets.tanh() / radius**step if bounding else offsets
            )
        return points.mT
