"""Trains `corpus.mentions.network`. This alone needs PyTorch."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from more_itertools import chunked
from torch import nn
from torch.nn.functional import dropout, pad, relu

from corpus.mentions.linear import HEADS, SCORES
from corpus.mentions.network import MARKS, STRIDES, Inputs, Network

_WIDTH = 64
_HIDDEN = 128
_ATTENTION_HEADS = 2
_BATCH = 32
_RATE = 3e-3
_DECAY = 0.1
_LOST_WORDS = 0.1
_LOST_DIMENSIONS = 0.15
_DROPOUT = 0.25
_SOURCES = 5
_OUT_OF_REACH = -1e4


class Lesson(NamedTuple):
    inputs: Inputs
    target: np.ndarray
    source: int
    """Each public set has its own share of each tone. News is 0."""


class _Twin(nn.Module):
    def __init__(self, sample: Inputs) -> None:
        super().__init__()
        summary = (sample.zones.shape[1] + _ATTENTION_HEADS) * _WIDTH + len(sample.signs)
        self.entry = nn.Linear(sample.vectors.shape[1], _WIDTH)
        self.marks = nn.Parameter(0.15 * torch.randn(MARKS, _WIDTH))
        self.layers = nn.ModuleList(nn.Linear(3 * _WIDTH, _WIDTH) for _ in STRIDES)
        self.attention = nn.Linear(_WIDTH, _ATTENTION_HEADS)
        self.hidden = nn.Linear(summary, _HIDDEN)
        self.exit = nn.Linear(_HIDDEN, SCORES)
        self.leanings = nn.Parameter(torch.zeros(_SOURCES, SCORES))

    def forward(self, lessons: Sequence[Lesson]) -> torch.Tensor:
        *by_word, signs = zip(*(each.inputs for each in lessons), strict=True)
        vectors, marks, zones = map(_padded, by_word)
        is_word = marks[..., -1:] > 0
        batch, length, width = vectors.shape
        vectors = vectors.float()
        vectors *= dropout(torch.ones(batch, 1, width), _LOST_DIMENSIONS)
        vectors *= dropout(torch.ones(batch, length, 1), _LOST_WORDS)
        marked = torch.zeros(batch, length, MARKS).scatter_(2, marks, 1.0)
        states = (self.entry(vectors) + marked @ self.marks) * is_word
        for layer, stride in zip(self.layers, STRIDES, strict=True):
            wide = pad(states, (0, 0, stride, stride))
            beside = torch.cat((wide[:, :length], states, wide[:, 2 * stride :]), dim=2)
            states = states + relu(layer(beside)) * is_word
        heed = (self.attention(states) + _OUT_OF_REACH * ~is_word).transpose(1, 2).softmax(dim=2)
        peaks = [(states + _OUT_OF_REACH * ~zone).max(dim=1).values for zone in zones.split(1, 2)]
        summary = dropout(torch.cat((*peaks, (heed @ states).flatten(1)), dim=1), _DROPOUT)
        sources = torch.tensor([each.source for each in lessons])
        is_news = (sources == 0)[:, None]
        hidden = relu(self.hidden(torch.cat((summary, torch.tensor(np.array(signs))), dim=1)))
        return self.exit(dropout(hidden, _DROPOUT)) + 5 * self.leanings[sources] * ~is_news

    def network(self) -> Network:
        def matrix(layer: nn.Linear) -> np.ndarray:
            return torch.vstack((layer.weight.T, layer.bias)).detach().numpy()

        return Network(
            matrix(self.entry),
            self.marks.detach().numpy(),
            np.array([matrix(layer) for layer in self.layers]),
            *map(matrix, (self.attention, self.hidden, self.exit)),
        )


def trained(passes: Sequence[Sequence[Lesson]], seed: int) -> Network:
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(seed)
    random = np.random.RandomState(seed)
    batches = [batch for lessons in passes for batch in _batches(lessons, random)]
    twin = _Twin(batches[0][0].inputs)
    optimiser = torch.optim.AdamW(twin.parameters(), _RATE, weight_decay=_DECAY, fused=True)
    for step, batch in enumerate(batches):
        optimiser.param_groups[0]["lr"] = _RATE * min((step + 1) / 100, 1 - step / len(batches))
        scores = twin(batch)
        logs = torch.cat([scores[:, head].log_softmax(dim=1) for head in HEADS], dim=1)
        loss = -(logs * torch.tensor(np.array([each.target for each in batch]))).sum() / _BATCH
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
    return twin.network()


def _batches(lessons: Sequence[Lesson], random: np.random.RandomState) -> Iterator[list[Lesson]]:
    """Of about one length, so that little work goes into padding."""
    lengths = [len(each.inputs.marks) * random.uniform(0.85, 1.15) for each in lessons]
    batches = list(chunked(np.argsort(lengths), _BATCH))
    for at in random.permutation(len(batches)):
        yield [lessons[each] for each in batches[at]]


def _padded(arrays: Sequence[np.ndarray]) -> torch.Tensor:
    padded = np.zeros((len(arrays), max(map(len, arrays)), arrays[0].shape[1]), arrays[0].dtype)
    for row, array in zip(padded, arrays, strict=True):
        row[: len(array)] = array
    return torch.from_numpy(padded)
