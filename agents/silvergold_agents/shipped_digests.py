"""The `ModelFile.digest` of shipped models: what holds for one holds for a copy, and for none that has learned on."""

PPO_V0 = "0c02667fe7a6b4f3"
PPO_V1 = "786a15fe27775134"
PLANES_V0 = "ddbe44461949c05c"
MASTER_V1 = "075447bb257f8b1c"
