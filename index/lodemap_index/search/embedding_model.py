"""The embedding model: all-MiniLM-L6-v2 as ONNX, or a like one in a folder that the user names."""

import hashlib
import os
from typing import Any, NamedTuple

MODEL_REPOSITORY = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
"""A commit, so that nobody who can push to the repository decides what runs here."""
SCALE = 400
"""A unit vector's components are stored as bytes, times this."""

_NETWORKS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_TOKENIZER = "tokenizer.json"
_MOST_TOKENS = 128


class ModelFiles(NamedTuple):
    network: str
    tokenizer: str
    identity: bytes
    """Vectors of different models must not meet."""


def locate(folder: str) -> ModelFiles:
    """Find the model, fetching it the first time. Raises OSError with the reason."""
    if folder:
        tokenizer = os.path.join(folder, _TOKENIZER)
        network = next((p for n in _NETWORKS if os.path.isfile(p := os.path.join(folder, n))), None)
        if network is None or not os.path.isfile(tokenizer):
            raise OSError(f"{folder} needs {_TOKENIZER}, and model.onnx or onnx/model.onnx")
    else:
        network, tokenizer = _from_hub(_NETWORKS[0]), _from_hub(_TOKENIZER)
    with open(network, "rb") as file:
        return ModelFiles(network, tokenizer, hashlib.file_digest(file, "sha256").digest()[:6])


def _from_hub(name: str) -> str:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    if isinstance(cached := try_to_load_from_cache(MODEL_REPOSITORY, name, revision=REVISION), str):
        return cached
    # The model is public, and by default the client would send the user's token.
    return hf_hub_download(MODEL_REPOSITORY, name, revision=REVISION, token=False)


class EmbeddingModel:
    def __init__(self, files: ModelFiles) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(
            files.network, options, ["CPUExecutionProvider"]
        )
        self._inputs = [each.name for each in self._session.get_inputs()]
        self._tokenizer = Tokenizer.from_file(files.tokenizer).compile()

    def embed(self, text: str) -> bytes:
        """One text at a time: padding would cost more than batching saves, and shift the result."""
        import numpy as np

        ids = self._tokenizer.encode(text, padding=None, truncation=None).ids
        tokens = np.array([ids[: _MOST_TOKENS - 1] + ids[_MOST_TOKENS - 1 :][-1:]], np.int64)
        given: dict[str, Any] = {"input_ids": tokens, "attention_mask": np.ones_like(tokens)}
        feed = {name: given.get(name, np.zeros_like(tokens)) for name in self._inputs}
        vector = self._session.run(None, feed)[0][0]
        vector = vector.mean(axis=0) if vector.ndim == 2 else vector
        scaled = vector * SCALE / (np.linalg.norm(vector) or 1)
        return bytes(np.clip(np.rint(scaled), -127, 127).astype(np.int8).tobytes())
