"""The automatic estimate: penalised splines for the log density, averaged by how well they fit."""
