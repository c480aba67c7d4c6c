"""The schema takes what the parser takes, and refuses what is wrong with a key by itself."""

import json
import re
import sys
from pathlib import Path

import jsonschema
from test_pages import PROJECT, Case, blocks

sys.path.append(str(Path(__file__).parents[1] / "fuzz"))

import seeds

SCHEMA = json.loads((PROJECT / "docs/spec.schema.json").read_text())
VALIDATOR = jsonschema.Draft7Validator(SCHEMA)
POOL = {"op": "max_pool", "input": [1, 2, 8], "kernel": 2}


class Schema(Case):
    def status(self, spec, status):
        self.convgen("explain", self.save("spec.json", json.dumps(spec).encode()), status=status)

    def test_it_is_a_schema(self):
        jsonschema.Draft7Validator.check_schema(SCHEMA)

    def test_it_takes_the_examples_and_random_specs(self):
        examples = [path.read_text() for path in PROJECT.glob("examples/**/*.json") if path.name != "library.json"]
        drawn = [seed for seed in seeds.specs() if seed.startswith(b"{")]
        for text in [*examples, *(text for _, text in blocks("json")), *drawn]:
            VALIDATOR.validate(json.loads(text))

    def test_both_take_other_spellings(self):
        for keys in [
            {"op": "MaxPooling1D", "framework": "Torch", "data_format": "ncl", "Stride": 2.0},
            {"auto_pad": "NOTSET", "ceil_mode": 1, "activation": None, "comment": [1], "$schema": "x"},
            {"padding": [[0, 0], [0, 0], [1, 0]], "activation": {"type": "CLIP", "max": 1}},
        ]:
            self.status(POOL | keys, 0)
            VALIDATOR.validate(POOL | keys)

    def test_both_refuse_a_wrong_value_for_any_key(self):
        wrong = [{key: {"a": 1} if key != "quantization" else 3} for key in SCHEMA["properties"]]
        wrong += [{"strdes": 2}, {"padding": "full"}, {"kernel": 0}, {"kernel": 1.5}, {"op": "dense"}, {"axis": 1}]
        for keys in [keys for keys in wrong if not keys.keys() & {"comment", "$schema"}]:
            with self.subTest(keys):
                self.status(POOL | keys, 1)
                self.assertFalse(VALIDATOR.is_valid(POOL | keys))

    def test_the_manual_names_every_key_of_a_layer(self):
        named = set(re.findall(r"`([\w$]+)`", "".join(path.read_text() for path in PROJECT.glob("docs/*.md"))))
        self.assertEqual(SCHEMA["properties"].keys() - named, set())
