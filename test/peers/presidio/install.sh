#!/usr/bin/env bash
# Installs Presidio and spaCy's large English model into the ignored cache folder, and exports
# dslim/bert-base-NER to ONNX there. It needs python3, micromamba and about 8 GB. `install.sh model`
# leaves out spaCy's model, and does nothing once the export is there.
set -euo pipefail
cd "$(dirname "$0")/../../.."
here=test/peers/presidio
[ "${1:-}" = model ] && [ -f .cache/models/bert-base-NER/model_quantized.onnx ] && exit
export HF_HUB_DISABLE_TELEMETRY=1
if ! cmp -s $here/requirements.txt .cache/presidio/requirements.txt; then
  python3 -m venv .cache/presidio
  .cache/presidio/bin/pip install --no-compile -r $here/requirements.txt >&2
  cp $here/requirements.txt .cache/presidio/
fi
if [ "${1:-}" != model ] && [ ! -d .cache/spacy-models/en_core_web_lg ]; then
  micromamba create -y -p "$PWD/.cache/spacy-models" -c conda-forge --no-deps spacy-model-en_core_web_lg=3.8.0 >&2
fi
if [ ! -f .cache/models/bert-base-NER/model_quantized.onnx ]; then
  .cache/presidio/bin/python $here/export_model.py dslim/bert-base-NER \
    d1a3e8f13f8c3566299d95fcfc9a8d2382a9affc .cache/models/bert-base-NER >&2
fi
