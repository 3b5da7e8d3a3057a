"""Presidio's analyzer with its default recognisers, over its default model, `en_core_web_lg`."""

from pathlib import Path

import presidio_analyzer
import tldextract
import yaml


def redacting(job):
    """Notes the characters that it would hide in each text."""
    # Its check of e-mail addresses would otherwise fetch a list of domains, of which it has a copy.
    tldextract.extract = tldextract.TLDExtract(suffix_list_urls=(), cache_dir=None)
    settings = yaml.safe_load(
        (Path(presidio_analyzer.__file__).parent / "conf/default.yaml").read_text()
    )
    settings["models"][0]["model_name"] = job["model"]
    provider = presidio_analyzer.nlp_engine.NlpEngineProvider(nlp_configuration=settings)
    analyzer = presidio_analyzer.AnalyzerEngine(nlp_engine=provider.create_engine())
    batches = presidio_analyzer.BatchAnalyzerEngine(analyzer)

    def work(documents, _):
        texts = [document["text"] for document in documents]
        results = batches.analyze_iterator(texts, "en", batch_size=64)
        return [[[each.start, each.end] for each in found] for found in results]

    return work
