"""An update as text, with its real numbers in it."""
