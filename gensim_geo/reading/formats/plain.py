"""Plain text, by paragraph or by line, and geoSGLM's input."""

from collections.abc import Iterator

from ...corpus.encoding import MAX_TEXT_BYTES
from ...errors import InputError
from ..batches import Batch, batches_of_rows
from ..files import SIZE_LIMIT, File


def paragraphs(file: File) -> Iterator[tuple[int, list[str]]]:
    """The runs of lines between blank ones, each with the number of its first line."""
    first, lines, size = 0, list[str](), 0
    for number, line in file.filled_lines():
        if number != first + len(lines):
            if lines:
                yield first, lines
            first, lines, size = number, [], 0
        lines.append(line)
        if (size := size + len(line) + 1) > MAX_TEXT_BYTES:
            raise InputError(
                f"{file}, line {first}: no blank line follows within {SIZE_LIMIT}, which is the limit for one text. "
                "If each line is a text, say so with --format lines (format='lines' in Python)."
            )
    if lines:
        yield first, lines


def read_document(file: File) -> Iterator[Batch]:
    """The file is one document, and each paragraph of it a text."""
    return batches_of_rows(["text", "doc"], (("\n".join(lines), file.short_path) for _, lines in paragraphs(file)))


def read_lines(file: File) -> Iterator[Batch]:
    return batches_of_rows(["text"], ((line,) for _, line in file.filled_lines()))


def read_geosglm(file: File) -> Iterator[Batch]:
    def rows() -> Iterator[tuple[str, str, str]]:
        for number, line in file.filled_lines():
            fields = line.split("\t", 2)
            if len(fields) < 3:
                raise file.unexpected(number, line, "id TAB region TAB text")
            yield fields[0].strip('"'), fields[1].strip('"'), fields[2]  # R quotes every cell

    return batches_of_rows(["id", "region", "text"], rows())
