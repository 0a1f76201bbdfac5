"""The probe: the code that runs in a script's own Python, and tells qtui what the script does to its tables.

It uses only the standard library of Python 3.9, and imports its own modules by relative names, because
`start.py` loads it under the name `qtui_probe` where qtui is not installed. It judges nothing.
"""
