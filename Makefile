# Any Python 3 will do: it only installs uv, which finds or downloads the one that .python-version names.
PYTHON ?= python3
UV = .venv-uv/bin/uv
# As uv's --torch-backend. `auto` is the build for the NVIDIA driver, or for the CPU where there is none.
TORCH ?= auto

# TASK, DATA and EPOCHS reach the recipe through the environment, so neither make nor the shell interprets them.
override TASK := $(value TASK)
override DATA := $(value DATA)
override EPOCHS := $(value EPOCHS)
export TASK DATA EPOCHS

# uv compiles no bytecode, and without it each command takes four times as long to start. The install's import writes it.
unexport PYTHONDONTWRITEBYTECODE

# The tests' models are too small to use several threads, so two processes share out the files.
ONE_THREAD = OMP_NUM_THREADS=1
IN_PARALLEL = -n 2 --dist loadfile

.PHONY: install test test-slow demo lint

install: .venv/.installed

test: install
	$(ONE_THREAD) .venv/bin/python -m pytest $(IN_PARALLEL) -m 'not slow'

test-slow: install
	$(ONE_THREAD) .venv/bin/python -m pytest $(IN_PARALLEL) -m slow

demo: install
	@.venv/bin/python tools/demo.py $${TASK:+--task "$$TASK"} $${DATA:+--data "$$DATA"} $${EPOCHS:+--epochs "$$EPOCHS"}

lint: install
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports

# pyenv's python3 refuses to start beside a .python-version that names a Python which it lacks.
$(UV):
	cd / && $(PYTHON) -m venv "$$OLDPWD/.venv-uv"
	.venv-uv/bin/python -m pip install --quiet --disable-pip-version-check uv

.venv/.python-version: .python-version | $(UV)
	$(UV) venv --quiet --clear .venv
	cp $< $@

.venv/.installed: .venv/.python-version pyproject.toml setup.py | $(UV)
	@echo "Installing torch from PyTorch's index."
	@UV_HTTP_RETRIES=1 $(UV) pip install --python .venv --torch-backend $(TORCH) torch torchvision 2>.venv/torch.log \
		|| echo "That index did not serve it (see .venv/torch.log), so torch comes with the other packages."
	$(UV) pip install --quiet --python .venv --editable '.[lite]' --group dev
	@.venv/bin/python -c 'import mine_mm.det'
	touch $@

# MMDeploy's SDK, for the test in which it reads an export. It has no wheel for a later Python or for NumPy 2.
.venv-sdk/.installed: | $(UV)
	$(UV) venv --quiet --clear --no-project --python 3.11 .venv-sdk
	$(UV) pip install --quiet --python .venv-sdk mmdeploy-runtime==1.3.1 'numpy<2'
	touch $@

# The RTSP server that the tests and the benchmark of `mine-mm watch` start.
.venv-rtsp:
	micromamba create -y -p ./$@ --override-channels -c conda-forge mediamtx=1.17.1
