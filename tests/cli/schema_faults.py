"""Prints what a JSON Schema finds wrong with YAML files: schema_faults.py SCHEMA FILE..."""

import json
import sys
from pathlib import Path

import jsonschema
import yaml

schema = json.loads(Path(sys.argv[1]).read_bytes())
jsonschema.Draft7Validator.check_schema(schema)
for name in sys.argv[2:]:
    document = yaml.safe_load(Path(name).read_bytes())
    for fault in jsonschema.Draft7Validator(schema).iter_errors(document):
        print(f"{name}: {fault.json_path}: {fault.message}")
