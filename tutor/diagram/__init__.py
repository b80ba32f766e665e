"""Pictures as lists of plain shapes, which the window and the exports paint alike."""
