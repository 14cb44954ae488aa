"""Turn a text into a vector, with a sentence model that is on this machine. Nothing here uses the network."""

from importlib.util import find_spec

import numpy as np
from numpy.typing import NDArray

from citeproof_shared.errors import UserError
from zotero_fulltext.index.vectors import ENABLE_ADVICE, ModelFiles

Vector = NDArray[np.float32]

_PACKAGES = ("onnxruntime", "tokenizers", "huggingface_hub")
_MAX_TOKENS = 256
"""About 180 words, which is as many as the default model was made for."""
_FATAL_ONLY = 4
"""ONNX Runtime's level for logging nothing else. Its errors are raised as well."""


def require_extra() -> None:
    """Refuse to go on without the packages of the extra `meaning`."""
    if not all(map(find_spec, _PACKAGES)):
        raise UserError(
            "meaning_dependency_missing",
            'Search by meaning needs an extra. In the clone, run `pip install ".[meaning]"` with CiteProof\'s Python.',
        )


class SentenceModel:
    """An ONNX model with its tokenizer. A text's vector is the mean of those of its tokens."""

    def __init__(self, files: ModelFiles, threads: int = 1) -> None:
        require_extra()
        if not files.is_unchanged:
            raise UserError("meaning_unavailable", f"The sentence model's files are gone or changed. {ENABLE_ADVICE}")
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = _FATAL_ONLY
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        try:
            tokenizer = Tokenizer.from_file(files.tokenizer)
            tokenizer.padding = None
            tokenizer.truncation = Truncation(_MAX_TOKENS)
            self._tokenizer = tokenizer.compile()
            self._session = onnxruntime.InferenceSession(files.network, options, providers=["CPUExecutionProvider"])
        except Exception as error:  # ONNX Runtime's errors have no other class in common.
            raise _unusable(error) from error

    def vector(self, text: str) -> Vector:
        """Return the vector of the text's beginning. Its length is 1."""
        ids = np.array([self._tokenizer.encode(text).ids], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        try:
            wanted = {each.name: inputs[each.name] for each in self._session.get_inputs()}
            output = self._session.run(None, wanted)[0]
        except Exception as error:
            raise _unusable(error) from error
        # A model that takes the mean itself gives one row.
        mean = output.reshape(-1, output.shape[-1]).mean(axis=0, dtype=np.float32)
        vector: Vector = mean / (np.linalg.norm(mean) or 1)
        return vector


def _unusable(error: Exception) -> UserError:
    """Name only the kind of the error, since its text can hold a path."""
    return UserError(
        "meaning_unavailable",
        f"The model's files are not those of a sentence model in ONNX format ({type(error).__name__}). "
        f"Check meaning_model in the config. {ENABLE_ADVICE}",
    )
