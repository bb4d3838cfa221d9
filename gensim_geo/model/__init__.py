"""GeoWord2Vec, and its labels, vectors and saved form."""

from .geoword2vec import GeoWord2Vec

__all__ = ["GeoWord2Vec"]
