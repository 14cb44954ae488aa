"""Find a sentence model's files in a folder, or download them. Only `convert-new --meaning` comes here."""

import os
from pathlib import Path

from citeproof_shared.errors import UserError
from zotero_fulltext.index.vectors import ModelFiles, file_state

_TOKENIZER = "tokenizer.json"
_NETWORKS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
"""Where the usual exporters put a model. A quantized one has a quarter of the size, and takes half the time."""
_NEEDED = f"{_TOKENIZER} and model.onnx or onnx/model.onnx"


def obtain_model(model: str | Path) -> ModelFiles:
    """Return the files of the model in this folder, or of the one with this name on the Hugging Face Hub."""
    if isinstance(model, Path):
        network, tokenizer = _in_folder(model)
    else:
        network = _download(model, _NETWORKS)
        tokenizer = _download(model, (_TOKENIZER,))
    return ModelFiles(str(model), network, tokenizer, file_state(network, tokenizer))


def _in_folder(folder: Path) -> tuple[str, str]:
    networks = [folder / name for name in _NETWORKS if os.path.isfile(folder / name)]
    if not networks or not os.path.isfile(folder / _TOKENIZER):
        raise UserError("meaning_unavailable", f"meaning_model is the folder {folder}, which must hold {_NEEDED}.")
    return str(networks[0].absolute()), str(folder.absolute() / _TOKENIZER)


def _download(model: str, file_names: tuple[str, ...]) -> str:
    """Return the path in the Hub's cache of the first of these files that the model has. No token is sent."""
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import hf_hub_download

    cause = ""
    for name in file_names:
        try:
            return str(Path(hf_hub_download(model, name, token=False)).absolute())
        except Exception as error:  # They come from the client, its HTTP library and the disk.
            cause = cause or type(error).__name__
    raise UserError(
        "meaning_unavailable",
        f"The model {model} could not be downloaded from the Hugging Face Hub ({cause}). "
        f"Check the connection and the name, or set meaning_model in the config to a folder that holds {_NEEDED}.",
    )
