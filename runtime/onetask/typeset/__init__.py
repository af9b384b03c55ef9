"""Turns what writers write into what readers see: Markdown, maths, figures, printed sheets and slides.

It knows no workspace. Checks use it to find out whether a file will print, and views and exports use it to show one.
"""

from pathlib import Path

# Liberation Sans has the same widths as Arial. So a sheet measures the same on every machine, and much as in Word.
FONTS = Path(__file__).with_name("fonts")
FONT, OFFICE_FONT = "Liberation Sans", "Arial"
