"""Each public name has an example in its docstring, and does as it says."""

import doctest
import inspect
import shutil

import pytest
from talks import CALL, talk

import dialact
from dialact import api

PUBLIC = [getattr(dialact, name) for name in dialact.__all__ if name != "__version__"]


@pytest.mark.parametrize("public", [dialact, api, *PUBLIC], ids=lambda public: public.__name__)
def test_the_examples_run(public, example, tmp_path, monkeypatch):
    shutil.copytree(example.parent, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    finder = doctest.DocTestFinder(recurse=inspect.isclass(public))
    found = finder.find(public, globs={"dialact": dialact, "call": talk(CALL)})
    assert found[0].name == public.__name__ and found[0].examples
    runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS)
    assert not [test.name for test in found if runner.run(test).failed]
