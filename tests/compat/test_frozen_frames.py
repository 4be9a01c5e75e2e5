import importlib
import inspect
import sys
import types

from mine_mm import compat


def test_a_frame_of_an_import_finds_its_module_without_a_search(tmp_path, monkeypatch):
    compat.apply_mmdeploy()
    (tmp_path / 'looks_at_its_stack.py').write_text('import inspect\nframes = inspect.stack()\n')
    monkeypatch.syspath_prepend(tmp_path)
    frames = importlib.import_module('looks_at_its_stack').frames
    del sys.modules['looks_at_its_stack']

    asked, bystander = [], types.ModuleType('bystander')
    bystander.__getattr__ = lambda name: asked.append(name) or getattr(object, name)
    monkeypatch.setitem(sys.modules, 'bystander', bystander)
    frozen = [each for each in frames if each.filename.startswith('<frozen importlib')]
    owners = {inspect.getmodule(each.frame, each.filename).__name__ for each in frozen}
    assert (owners, asked) == ({'importlib._bootstrap', 'importlib._bootstrap_external'}, [])
