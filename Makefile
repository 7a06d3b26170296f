PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-slow test-all lint interop

demo: .venv/has-train
	$(BIN)/casework train cloudsense --algorithm maskable_ppo --steps 1000000

test: .venv/has-dev
	$(BIN)/pytest -n auto -m "not slow"

test-slow: .venv/has-dev
	$(BIN)/pytest -n auto -m slow

# Brief runs of the outside trainers that can share this environment.
interop: .venv/has-dev
	$(BIN)/python examples/train_tianshou.py
	$(BIN)/python examples/train_torchrl.py

test-all: lint test test-slow interop interop-trl interop-inspect interop-verifiers interop-rllib test-numba test-openai-oldest

lint: .venv/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv:
	$(PYTHON) -m venv .venv

# One stamp for each extra, so that the demo does not wait for the test tools.
.venv/has-%: pyproject.toml constraints.txt | .venv
	$(BIN)/pip install --quiet -c constraints.txt -e ".[$*]"
	touch $@

.PHONY: interop-trl

# An environment of its own, because Transformers needs an older `tokenizers` than the benchmark.
interop-trl: .venv-trl/ready
	HF_HUB_DISABLE_TELEMETRY=1 HF_HUB_OFFLINE=1 .venv-trl/bin/pytest tests/test_llm/test_trl_training.py

.venv-trl/ready: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv-trl
	.venv-trl/bin/pip install --quiet -c constraints.txt -e ".[trl]" hypothesis pytest
	touch $@

.PHONY: interop-inspect interop-verifiers

# An environment each, because they pin other releases of `openai` and `fsspec`. Both bring
# version 2 of the MCP SDK, which OpenEnv keeps out of the main environment.
interop-inspect: .venv-inspect/ready
	.venv-inspect/bin/pytest tests/test_llm/test_inspect.py
	.venv-inspect/bin/pytest -m "not slow" tests/test_llm/test_mcp.py

interop-verifiers: .venv-verifiers/ready
	.venv-verifiers/bin/pytest tests/test_llm/test_verifiers.py

.venv-inspect/ready .venv-verifiers/ready: .venv-%/ready: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv-$*
	.venv-$*/bin/pip install --quiet -c constraints.txt -e ".[$*,mcp]" hypothesis pytest
	touch $@

.PHONY: interop-rllib

# An environment of its own, because RLlib pins an older Gymnasium. The script starts a Ray
# of its own, on loopback and with usage statistics off.
interop-rllib: .venv-rllib/ready
	.venv-rllib/bin/python examples/train_rllib.py

.venv-rllib/ready: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv-rllib
	.venv-rllib/bin/pip install --quiet -c constraints.txt -e ".[rllib]"
	touch $@

.PHONY: test-numba test-numba-oldest test-numba-newest
test-numba: test-numba-oldest test-numba-newest

# The engine uses Numba's internals, so both ends of the range in pyproject.toml are tested.
NUMBA_oldest := numba==0.68.0
NUMBA_newest := numba
test-numba-oldest test-numba-newest: test-numba-%:
	$(PYTHON) -m venv .venv-numba-$*
	.venv-numba-$*/bin/pip install --quiet --upgrade -e . "$(NUMBA_$*)" hypothesis pytest
	.venv-numba-$*/bin/pytest -k "not sb3" tests/test_engine/test_cache.py \
		tests/test_engine/test_draws.py tests/test_contract/test_batches.py \
		tests/test_contract/test_views.py

.PHONY: test-openai-oldest

# The lower bound in pyproject.toml, beside today's httpx, which releases before it cannot use.
test-openai-oldest: .venv/has-dev
	$(BIN)/pip install --quiet --upgrade --no-deps --target .venv-openai openai==1.55.3 distro
	PYTHONPATH=.venv-openai $(BIN)/pytest tests/test_llm/test_eval_model.py
