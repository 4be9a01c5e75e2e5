PYTHON ?= python3

# TASK, DATA and EPOCHS reach the recipe through the environment, so neither make nor the shell interprets them.
override TASK := $(value TASK)
override DATA := $(value DATA)
override EPOCHS := $(value EPOCHS)
export TASK DATA EPOCHS

# The tests' models are too small to use several threads, so two processes share out the files.
ONE_THREAD = OMP_NUM_THREADS=1
IN_PARALLEL = -n 2 --dist loadfile

.PHONY: install test demo lint test-classic

install: .venv/.installed

test: install
	$(ONE_THREAD) .venv/bin/python -m pytest $(IN_PARALLEL)

demo: install
	@.venv/bin/python tools/demo.py $${TASK:+--task "$$TASK"} $${DATA:+--data "$$DATA"} $${EPOCHS:+--epochs "$$EPOCHS"}

lint: install
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports

# tests/classic exchanges checkpoints with the default stack, so this needs both.
test-classic: install .venv-classic/.installed
	$(ONE_THREAD) .venv-classic/bin/python -m pytest $(IN_PARALLEL)

# The toolboxes install three OpenCV wheels over one another. The one that needs no libGL goes last.
.venv/.installed: requirements.txt requirements-runtime.txt requirements-test.txt setup.py
	@$(PYTHON) -c 'import sys; sys.exit(None if (3, 10) <= sys.version_info < (3, 12) else \
		"The toolboxes need Python 3.10 or 3.11. Name one: make $(MAKECMDGOALS) PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	.venv/bin/python -m pip install -r requirements.txt -e .
	.venv/bin/python -m pip install --force-reinstall --no-deps opencv-python-headless
	touch $@

.venv-classic/conda-meta/history:
	micromamba create -y -p ./.venv-classic --override-channels -c conda-forge 'mmcv=2.1.0=cpu*' torchvision pip

.venv-classic/.installed: requirements-classic.txt requirements-runtime.txt requirements-test.txt setup.py \
		| .venv-classic/conda-meta/history
	.venv-classic/bin/python -m pip install -r requirements-classic.txt -e .
	touch $@

# The RTSP server that the tests and the benchmark of `mine-mm watch` start.
.venv-rtsp:
	micromamba create -y -p ./$@ --override-channels -c conda-forge mediamtx=1.17.1
