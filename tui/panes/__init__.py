"""The main screen's parts. Each draws from a `DrawContext` on a canvas, wherever the steps come from."""
