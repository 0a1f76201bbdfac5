"""Textual's themes, for dialogs, in the palette's colours."""

from rich.color import Color
from textual.theme import Theme

from qtui.tui.drawing.palette import Depth, palette_for


def theme_for(dark: bool, depth: Depth) -> Theme:
    colours = _colours(dark, depth)
    variables = {"block-cursor-foreground": colours["paper"], "text-muted": colours["muted"]}
    if not palette_for(dark, depth).rich_colours:  # Textual's blends would round to the background
        variables |= {
            "input-selection-background": colours["accent"],
            "input-selection-foreground": colours["paper"],
            "button-color-foreground": colours["paper"],
            "scrollbar": colours["accent"],
            "scrollbar-background": colours["paper"],
        }
    return Theme(
        "dark" if dark else "light",
        primary=colours["accent"],
        secondary=colours["source"],
        accent=colours["accent"],
        warning=colours["updated"],
        error=colours["bad"],
        success=colours["good"],
        foreground=colours["text"],
        background=colours["paper"],
        surface=colours["raised"],
        panel=colours["raised"],
        dark=dark,
        variables=variables,
    )


def _colours(dark: bool, depth: Depth) -> dict[str, str]:
    colours = palette_for(dark, depth).colours
    if depth == "none":  # the driver drops these, and turns a bright background into reverse video
        return dict.fromkeys(colours, "#ffffff") | {"paper": "#000000", "raised": "#000000"}
    # A numbered colour is given exactly, so that the driver finds the same number as the canvas has.
    return {name: Color.parse(colour).get_truecolor().hex for name, colour in colours.items()}
