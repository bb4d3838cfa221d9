"""Corpora with known answers, baselines, and the measures that judge a test by them."""

from .baseline import aligned_scores
from .calibration import calibrate
from .demo import demo_corpus
from .metrics import average_precision, grade
from .planting import Planted, fake_regions, plant
from .situated import situated_similarity, state_answers
from .synthetic import synthetic_corpus

__all__ = [
    "Planted",
    "aligned_scores",
    "average_precision",
    "calibrate",
    "demo_corpus",
    "fake_regions",
    "grade",
    "plant",
    "situated_similarity",
    "state_answers",
    "synthetic_corpus",
]
