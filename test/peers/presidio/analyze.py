"""Runs Presidio on JSON Lines of {"text"}: analyze.py spacy|MODEL_NAME < texts > one line of findings and CPU time each."""

import json
import sys
import time
import warnings

import tldextract
from presidio_analyzer import AnalyzerEngine
from presidio_analyzer.nlp_engine import NerModelConfiguration, TransformersNlpEngine

warnings.simplefilter("ignore")
# The bundled list of suffixes, so that checking an address fetches nothing.
tldextract.extract = tldextract.TLDExtract(suffix_list_urls=(), cache_dir=None)

if sys.argv[1] == "spacy":
    analyzer = AnalyzerEngine()
else:
    engine = TransformersNlpEngine(
        models=[{"lang_code": "en", "model_name": {"spacy": "en_core_web_lg", "transformers": sys.argv[1]}}],
        ner_model_configuration=NerModelConfiguration(
            aggregation_strategy="max", alignment_mode="expand", labels_to_ignore=["O", "MISC"]
        ),
    )
    analyzer = AnalyzerEngine(nlp_engine=engine)

# Types that agentcol leaves on purpose would count as Presidio's false alarms.
entities = set(analyzer.get_supported_entities("en")) - {"DATE_TIME", "URL", "NRP", "ORGANIZATION", "AGE"}

for line in sys.stdin:
    text = json.loads(line)["text"]
    began = time.process_time()
    results = analyzer.analyze(text, "en", entities=list(entities), score_threshold=0.4)
    seconds = time.process_time() - began

    def units(index):
        return len(text[:index].encode("utf-16-le", "surrogatepass")) // 2

    spans = [{"start": units(found.start), "end": units(found.end), "type": found.entity_type} for found in results]
    print(json.dumps({"spans": spans, "seconds": seconds}))
