"""What other readers make of documents, for the `documents` benchmark.

references OUT_DIR PDF...   Writes OUT_DIR/NAME.json: the sentences and table rows on which pdftotext and PDFium agree.
markitdown FILE...          Prints the seconds that markitdown takes for each file, once it is imported and warm.

It needs pdftotext, and pypdfium2 and markitdown[pdf,docx,xlsx,xls,pptx] from PyPI.
"""

import importlib
import json
import re
import subprocess
import sys
import time
import unicodedata
from collections.abc import Iterator
from pathlib import Path

SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[A-Z])|(?<=[。！？])")
CHINESE = re.compile(r"[\u4e00-\u9fff]")
AMOUNT = re.compile(r"[$(\s-]*\d[\d,.]*[)%\s]*")


def squeezed(text: str) -> str:
    return "".join(unicodedata.normalize("NFKC", text).split())


def worded(text: str) -> str:
    """Keeps only the spaces that part two words or numbers. Readers that differ in those do not agree."""
    spaced = " ".join(unicodedata.normalize("NFKC", text).split())
    return re.sub(r"(?<=[A-Za-z\d]) (?=[A-Za-z\d])|(?<=\d[.,]) (?=\d)", "\t", spaced).replace(" ", "")


def poppler(pdf: Path, *options: str) -> list[str]:
    output = subprocess.run(["pdftotext", *options, str(pdf), "-"], capture_output=True, check=False).stdout
    return output.decode(errors="replace").split("\f")


def pdfium(pdf: Path) -> list[str]:
    document = importlib.import_module("pypdfium2").PdfDocument(pdf)
    # PDFium marks a hyphen that ends a line, where pdftotext drops it.
    return [page.get_textpage().get_text_range().replace("\ufffe", "").replace("\x02", "") for page in document]


def sentences(page: str) -> Iterator[str]:
    for paragraph in page.split("\n\n"):
        for sentence in SENTENCE_END.split(" ".join(paragraph.split())):
            chinese = len(CHINESE.findall(sentence)) >= 10 and sentence.endswith(tuple("。！？"))
            latin = len(sentence.split()) >= 8 and sentence[0].isupper() and sentence.endswith(tuple(".!?"))
            if chinese or latin:
                yield sentence.strip()


def rows(page: str) -> Iterator[str]:
    """Lines that hold a label and at least two amounts, set apart by wide gaps."""
    for line in page.splitlines():
        label, *cells = re.split(r"\s{3,}", line.strip())
        if sum(letter.isalpha() for letter in label) >= 2 and sum(bool(AMOUNT.fullmatch(cell)) for cell in cells) >= 2:
            yield " ".join(line.split())


def agreed(pdf: Path) -> dict[str, list[tuple[int, str]]]:
    found: dict[str, list[tuple[int, str]]] = {"sentences": [], "rows": []}
    for number, (plain, laid_out, other) in enumerate(zip(poppler(pdf), poppler(pdf, "-layout"), pdfium(pdf)), 1):
        other_page, other_lines = worded(other), {squeezed(line) for line in other.splitlines()}
        found["sentences"] += [(number, sentence) for sentence in sentences(plain) if worded(sentence) in other_page]
        found["rows"] += [(number, row) for row in rows(laid_out) if squeezed(row) in other_lines]
    return found


def write_references(out: Path, pdfs: list[Path]) -> None:
    out.mkdir(parents=True, exist_ok=True)
    for pdf in pdfs:
        (out / f"{pdf.stem}.json").write_text(json.dumps(agreed(pdf), ensure_ascii=False), encoding="utf-8")


def time_markitdown(files: list[Path]) -> None:
    converter = importlib.import_module("markitdown").MarkItDown()
    for smallest in {file.suffix: file for file in sorted(files, key=lambda file: -file.stat().st_size)}.values():
        converter.convert(smallest)
    for file in files:
        start = time.perf_counter()
        converter.convert(file)
        print(time.perf_counter() - start)


if __name__ == "__main__":
    paths = [Path(argument) for argument in sys.argv[2:]]
    if sys.argv[1] == "references":
        write_references(paths[0], paths[1:])
    else:
        time_markitdown(paths)
