"""tables.docx: the methods paragraph and the tables, in APA style."""

from copy import deepcopy
from io import BytesIO
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from docx import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement, parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Inches, Pt

from mixbias.audit.paper.tables import Manuscript, PaperTable, Symbol
from mixbias.audit.printing import printable

LINE = 6.5  # inches
RULE = f"<w:tcBorders {nsdecls('w')}>{{}}</w:tcBorders>"
EDGE = '<w:{} w:val="single" w:sz="6" w:color="000000"/>'


def word(paper: Manuscript) -> bytes:
    document = _blank()
    for title, texts in (("Method", [paper.methods]), ("References", paper.references)):
        if texts:
            _paragraph(document, title, bold=True).alignment = WD_ALIGN_PARAGRAPH.CENTER
        for text in texts:
            layout = _paragraph(document, text).paragraph_format
            hanging = title == "References"
            layout.left_indent = Inches(0.5 if hanging else 0)
            layout.first_line_indent = Inches(-0.5 if hanging else 0.5)
    for number, table in enumerate(paper.tables, start=1):
        _paragraph(document, f"Table {number}", bold=True).paragraph_format.page_break_before = True
        _paragraph(document, table.title, italic=True)
        _table(document, table)
        note = _paragraph(document, "Note. ", italic=True)
        note.add_run(printable(table.note))
        note.paragraph_format.space_before = Pt(6)
    document.save(packed := BytesIO())
    return _undated(packed)


def _blank() -> Any:
    document: Any = Document()
    document.core_properties.author = document.core_properties.comments = ""
    document.sections[0].left_margin = document.sections[0].right_margin = Inches(1)
    normal = document.styles["Normal"]
    normal.font.name, normal.font.size = "Times New Roman", Pt(12)
    for name, alignment in (
        ("Table Label", WD_ALIGN_PARAGRAPH.LEFT),
        ("Table Number", WD_ALIGN_PARAGRAPH.CENTER),
    ):
        style = document.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        style.base_style, style.font.size, layout = normal, Pt(10), style.paragraph_format
        layout.alignment, layout.space_before, layout.space_after = alignment, Pt(2), Pt(2)
    return document


def _paragraph(document: Any, text: str, *, bold: bool = False, italic: bool = False) -> Any:
    paragraph = document.add_paragraph()
    run = paragraph.add_run(printable(text))
    run.bold, run.italic = bold, italic
    return paragraph


def _table(document: Any, table: PaperTable) -> None:
    """Rules above and below the header and at the foot, and no others."""
    grid = document.add_table(0, len(table.header))
    grid.autofit = False
    for column, share in zip(grid.columns, table.widths, strict=True):
        column.width = Inches(LINE * share)
    header = _row(grid, table.header, table.labels, "top", "bottom")
    header.get_or_add_trPr().append(OxmlElement("w:tblHeader"))
    # Copying a row is far quicker than building it cell by cell.
    last = _row(grid, table.rows[-1], table.labels, "bottom")
    model = _row(grid, ["" for _ in table.header], table.labels)
    for texts in table.rows[:-1]:
        last.addprevious(row := deepcopy(model))
        for run, text in zip(row.iter(qn("w:r")), texts, strict=True):
            run.add_t(printable(text))
    model.getparent().remove(model)


def _row(grid: Any, texts: list[str], labels: int, *edges: str) -> Any:
    """Add a row with rules at its `edges`, and return its XML element."""
    row = grid.add_row()
    for place, (cell, text) in enumerate(zip(row.cells, texts, strict=True)):
        paragraph = cell.paragraphs[0]
        paragraph._p.style = "TableLabel" if place < labels else "TableNumber"
        paragraph.add_run(printable(text)).italic = isinstance(text, Symbol) or None
        if edges:
            borders = RULE.format("".join(map(EDGE.format, edges)))
            cell._tc.get_or_add_tcPr().append(parse_xml(borders))
    return row._tr


def _undated(packed: BytesIO) -> bytes:
    """The same archive without the time of writing, so that a rerun gives the same bytes."""
    with ZipFile(packed) as dated, ZipFile(result := BytesIO(), "w") as archive:
        for name in dated.namelist():
            archive.writestr(ZipInfo(name), dated.read(name), ZIP_DEFLATED)
    return result.getvalue()
