#!/usr/bin/env python3
"""Stands in for sbx-runtime-ssh, and answers a fetch with the trick that $TRICK names."""
import os
import struct
import subprocess

NOTE, ENTRY, BYTES, END = 1, 3, 5, 6
FOLDER, FILE, LINK = 0o40755, 0o104755, 0o120777


def frame(kind, data=b"", part=0):
    return struct.pack("<III", kind, part, len(data)) + data


def entry(mode, name, inside=b"", part=0):
    return frame(ENTRY, struct.pack("<qqq", mode, 0, 0) + name, part) + inside + frame(END)


planted = entry(FILE, b"planted", frame(BYTES, b"text"))
outside = frame(BYTES, os.environb[b"HOME"] + b"/outside")
tricks = {
    "dots": entry(FOLDER, b"top", entry(FOLDER, b"..", planted)),
    "slash": entry(FOLDER, b"top", entry(FILE, b"../planted")),
    "part": entry(FOLDER, b"top", planted, part=2),
    "root": entry(LINK, b"top", outside),
    "link": entry(FOLDER, b"top", entry(LINK, b"way", outside) + entry(FOLDER, b"way", planted)),
}
greeting = subprocess.run(["sandbox", "helper", "remote", "serve"], input=b"", capture_output=True)
os.write(3, greeting.stdout + tricks[os.environ["TRICK"]] + frame(END) + frame(NOTE, b"{}"))
while os.read(3, 65536):
    pass
