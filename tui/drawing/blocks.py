"""Characters that divide a cell into smaller parts."""

import numpy as np

BRAILLE_BITS = np.array([[1, 8], [2, 16], [4, 32], [64, 128]])  # by row and column
QUARTERS = " ▘▝▀▖▌▞▛▗▚▐▜▄▙▟█"  # by a bit for each quarter, in reading order
