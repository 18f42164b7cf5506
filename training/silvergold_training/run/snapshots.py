"""The models that a run keeps of its evaluations, as `snapshots/STEPS.safetensors`."""

import re
from pathlib import Path

from silvergold_agents.model_file import ModelFile


class Snapshots:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def path(self, steps: int) -> Path:
        return self.folder / f"{steps}.safetensors"

    @property
    def steps(self) -> list[int]:
        """In ascending order. Files with other names are the user's."""
        names = (path.stem for path in self.folder.glob("*.safetensors"))
        return sorted(int(name) for name in names if re.fullmatch("0|[1-9][0-9]*", name))

    def add(self, model: ModelFile, steps: int, most: int) -> None:
        """Beyond `most`, the one goes whose neighbours are closest, so the first and the newest stay."""
        if not most:
            return
        self.folder.mkdir(exist_ok=True)
        model.save(self.path(steps))
        kept = self.steps
        while len(kept) > most:
            crowded = min(range(1, len(kept) - 1), key=lambda at: kept[at + 1] - kept[at - 1]) if most > 1 else 0
            self.path(kept.pop(crowded)).unlink()

    def drop_after(self, steps: int) -> None:
        for later in self.steps:
            if later > steps:
                self.path(later).unlink()
