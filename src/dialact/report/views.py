"""The output formats that are for people to read, to give to `formats.writers.write`."""

from dialact.formats.writers import Writer
from dialact.report import contents, terminal

VIEWS: dict[str, Writer] = {"table": terminal.write_conversations, "html": contents.write_report}
