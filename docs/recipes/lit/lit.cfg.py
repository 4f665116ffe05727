# A suite of its own. In an existing one, copy only the substitutions.
# lit provides `config` and `lit_config`.
import os
import shlex

import lit.formats

config.name = "allocator-conformance"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".test"]

baseline: str = os.path.join(os.path.dirname(__file__), "baseline.txt")
defaults: dict[str, str] = {"ompact": "ompact", "runtime": "gcc", "baseline": baseline}
for name, default in defaults.items():
    config.substitutions.append((f"%{name}", shlex.quote(lit_config.params.get(name, default))))
