"""The digest that identifies a model."""

import hashlib

import torch

from mrp_suite.neural.model import Model
from mrp_suite.utils.hashing import compute_canonical_digest, compute_digest


def compute_model_digest(model: Model) -> str:
    """Return a digest of the model's settings, vocabularies, lexicons and weights.

    It is the same on every device, and for a directory and its archive. Migration does not change it, because
    it covers no parameter names and the vocabularies as stored. So `.partial` files stay resumable.
    """
    hasher = hashlib.sha256(compute_digest([model.settings, model.stored_vocabularies]).encode())
    if model.lexicons:
        hasher.update(compute_canonical_digest(model.lexicons).encode())
    for tensor in model.state_dict().values():
        hasher.update(tensor.cpu().flatten().view(torch.uint8).numpy())
    return hasher.hexdigest()
