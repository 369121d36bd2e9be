"""From a run folder to verdicts, figures and HTML. Nothing here fits a model."""
