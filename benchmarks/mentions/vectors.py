"""What the mention network knows of words and characters before it has seen a label."""

import json
from collections import defaultdict
from collections.abc import Iterable
from itertools import count
from pathlib import Path

import numpy as np
import rjieba
from scipy.sparse import csr_array

from corpus.article import Article
from corpus.mentions.reading import key_of_word, without_numbers
from corpus.text.folding import fold
from corpus.tone.features import grams_of
from corpus.tone.model import shipped_model

_WORDS = 50_000
_WORD_WIDTH = 77
_CHARACTER_WIDTH = 64
_WINDOW = 4
_COMMON_SHARE = 2e-4
_AFTER_A_FIRM = "旗下 股价 ceo 官方 总裁 创始人 董事长 公司 集团 员工 高管 市值 推出"
_AFTER_A_SPEAKER = "表示 宣布 回应 称 发言人 指出"
_EMBEDDINGS = "bert.embeddings.word_embeddings.weight"


def word_vectors(articles: Iterable[Article]) -> tuple[np.ndarray, np.ndarray]:
    """Keys and vectors: the company that each word keeps, and the tone model's view of it."""
    numbers: dict[str, int] = defaultdict(count().__next__)
    texts = (without_numbers(fold(f"{each.title}\n{each.content}")) for each in articles)
    stream = np.concatenate(
        [np.fromiter(map(numbers.__getitem__, rjieba.cut(text)), np.int32) for text in texts]
    )
    words, counts = list(numbers), np.bincount(stream)
    commonest = np.argsort(-counts, kind="stable")[:_WORDS]
    ranks = np.full(len(words), -1, dtype=np.int32)
    ranks[commonest] = np.arange(len(commonest))

    tags = [rjieba.tag(words[at])[0][1] for at in commonest]
    examples_of_uses = [
        *(
            _share_before([numbers[each] for each in followers.split()], stream)[commonest]
            for followers in (_AFTER_A_FIRM, _AFTER_A_SPEAKER)
        ),
        np.isin(tags, ["ns"]),
        np.isin(tags, ["v", "a", "d", "vn", "ad", "n", "l", "i"]),
    ]

    random = np.random.RandomState(0)
    kept = np.sqrt(_COMMON_SHARE * len(stream) / counts) * (ranks >= 0)
    stream = ranks[stream[random.rand(len(stream)) < kept[stream]]].astype(np.uint32)
    company = _unit_rows(_leading_factors(_mutual_information(stream, len(commonest)), random))
    tones = np.array([_tone_of(words[at]) for at in commonest])
    # Counts are noisy and the dictionary's tags often wrong, so each is smoothed over like words.
    uses = company @ np.linalg.lstsq(company, _standard(np.column_stack(examples_of_uses)))[0]
    tones = np.tanh(tones / tones.std() / 3) * 4
    vectors = np.hstack((company * _WORD_WIDTH**0.5, tones, _standard(uses) / 2))
    return _by_key([key_of_word(words[at]) for at in commonest], vectors)


def character_vectors(encoder: Path) -> tuple[np.ndarray, np.ndarray]:
    """The principal components of an encoder's embeddings, by code point."""
    tokens = (encoder / "vocab.txt").read_text(encoding="utf-8").split("\n")
    rows = [at for at, token in enumerate(tokens) if len(token) == 1 and fold(token) == token]
    embeddings = _tensor(encoder / "model.safetensors", _EMBEDDINGS)[rows]
    embeddings = _unit_rows(embeddings - embeddings.mean(axis=0))
    # The vocabulary's many rare characters would otherwise decide the components.
    weights = np.log1p([rjieba.suggest_freq(tokens[at]) for at in rows])[:, None] * embeddings
    components = np.linalg.eigh(weights.T @ weights)[1][:, -_CHARACTER_WIDTH:]
    vectors = _unit_rows(embeddings @ components) * _CHARACTER_WIDTH**0.5
    return _by_key([ord(tokens[at]) for at in rows], vectors)


def _share_before(followers: list[int], stream: np.ndarray) -> np.ndarray:
    """For each word, the root of the share of its occurrences that one of these follows."""
    counts = np.bincount(stream)
    followed = np.bincount(stream[:-1][np.isin(stream[1:], followers)], minlength=len(counts))
    return np.sqrt(followed / (counts + 10))


def _standard(columns: np.ndarray) -> np.ndarray:
    return (columns - columns.mean(axis=0)) / columns.std(axis=0)


def _mutual_information(stream: np.ndarray, size: int) -> csr_array:
    """Positive pointwise mutual information of the words that stand near each other."""
    pairs = [stream[:-gap] * np.uint32(size) + stream[gap:] for gap in range(1, _WINDOW + 1)]
    pairs, counts = np.unique(np.concatenate(pairs), return_counts=True)
    seen = csr_array((counts.astype(np.float32), np.divmod(pairs, size)), shape=(size, size))
    seen = (seen + seen.T).tocoo()
    totals = seen.sum(axis=1)
    shares = totals**0.75 / (totals**0.75).sum()
    information = np.log(seen.data / totals[seen.row] / shares[seen.col])
    kept = (information > 0) & (seen.data > 1)
    return csr_array((information[kept], (seen.row[kept], seen.col[kept])), shape=seen.shape)


def _leading_factors(matrix: csr_array, random: np.random.RandomState) -> np.ndarray:
    """A randomised singular value decomposition."""
    basis = random.randn(matrix.shape[1], _WORD_WIDTH + 30).astype(np.float32)
    for _ in range(3):
        basis = np.linalg.qr(matrix.T @ (matrix @ basis))[0]
    factors, strengths, _ = np.linalg.svd(matrix @ basis, full_matrices=False)
    # The first factor only tells how common a word is.
    return (factors * strengths**0.5)[:, 1 : _WORD_WIDTH + 1]


def _tone_of(word: str) -> np.ndarray:
    classifier, buckets = shipped_model().classifiers["news"], grams_of(word).buckets
    return classifier.rarity[buckets] @ classifier.weights[buckets] / len(word) ** 0.5


def _tensor(file: Path, name: str) -> np.ndarray:
    with file.open("rb") as stored:
        header_size = int.from_bytes(stored.read(8), "little")
        entry = json.loads(stored.read(header_size))[name]
    offset = 8 + header_size + entry["data_offsets"][0]
    return np.array(np.memmap(file, np.float32, "r", offset, tuple(entry["shape"])))


def _unit_rows(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)


def _by_key(keys: list[int], vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """In order of key, and in whole eighths."""
    distinct, rows = np.unique(np.array(keys, dtype=np.uint32), return_index=True)
    return distinct, np.round(vectors[rows] * 8).astype(np.int8)
