"""From the files that students hand in to their answers. Nothing here runs their code."""
