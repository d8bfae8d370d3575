"""Fits a trained model's temperatures for given segments, as the last step of `dialact train` does.

It rewrites the manifest alone, so it needs no checkpoint.
"""

import argparse
from pathlib import Path

from dialact.bundle.manifest import open_model
from dialact.training.architectures import resolve
from dialact.training.data import load_groups
from dialact.training.joint.calibrate import calibrate_given
from dialact.training.settings import JointSettings

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the data that it was trained on")
    parser.add_argument("model", type=Path)
    options = parser.parse_args()
    settings = resolve(open_model(options.model)[0].training["settings"])
    if not isinstance(settings, JointSettings) or settings.coding != "pooled":
        parser.error("only a joint model with the coding pooled is calibrated")
    groups = load_groups([options.data], getattr(settings, "data", ()))
    tasks = [task.under(settings) for group in groups for task in group]
    for name, head in calibrate_given(options.model, tasks, settings).heads.items():
        print(name, head.given_temperature)
