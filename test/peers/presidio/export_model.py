"""Exports a Hugging Face token classifier to a folder that `redact` can load: export_model.py NAME REVISION FOLDER."""

import sys
from pathlib import Path

import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from transformers import AutoModelForTokenClassification, AutoTokenizer

name, revision, folder = sys.argv[1], sys.argv[2], Path(sys.argv[3])
folder.mkdir(parents=True, exist_ok=True)
tokenizer = AutoTokenizer.from_pretrained(name, revision=revision)
model = AutoModelForTokenClassification.from_pretrained(name, revision=revision, attn_implementation="eager").eval()
tokenizer.save_pretrained(folder)
model.config.save_pretrained(folder)

inputs = ["input_ids", "attention_mask"]
sample = tokenizer(["Ann lives in Leeds", "Hello"], padding=True, return_tensors="pt")
torch.onnx.export(
    model,
    tuple(sample[key] for key in inputs),
    folder / "model.onnx",
    input_names=inputs,
    output_names=["logits"],
    dynamic_axes={key: {0: "batch", 1: "sequence"} for key in [*inputs, "logits"]},
    opset_version=17,
    dynamo=False,
)
# Without the reduced range, 8-bit products overflow on processors that lack VNNI.
quantize_dynamic(
    folder / "model.onnx",
    folder / "model_quantized.onnx",
    weight_type=QuantType.QInt8,
    per_channel=True,
    reduce_range=True,
)
