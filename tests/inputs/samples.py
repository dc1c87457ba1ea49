"""Small PDF, DOCX and XLSX files, built from text."""

from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

from openpyxl import Workbook
from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

PICTURE = b"BI /W 1 /H 1 /BPC 8 /CS /G ID x EI\n"


def names(**entries):
    return DictionaryObject(
        {
            NameObject(f"/{k}"): NameObject(v) if isinstance(v, str) else v
            for k, v in entries.items()
        }
    )


def pdf(pages, *, pictures=(), password=None):
    """A PDF with one page for each text, and a picture on the pages numbered in `pictures`."""
    writer = PdfWriter()
    font = names(Type="/Font", Subtype="/Type1", BaseFont="/Helvetica")
    for number, text in enumerate(pages, start=1):
        page = writer.add_blank_page(612, 792)
        page[NameObject("/Resources")] = names(Font=names(F1=font))
        # One string for each word, as typesetters write them.
        lines = ["".join(f"({word} )-3" for word in line.split()) for line in text.splitlines()]
        drawn = "BT /F1 10 Tf 13 TL 50 750 Td " + "".join(f"[{line}] TJ T* " for line in lines)
        stream = DecodedStreamObject()
        stream.set_data(PICTURE * (number in pictures) + f"{drawn}ET".encode())
        page.replace_contents(stream.flate_encode())
    if password is not None:
        writer.encrypt(password, "owner", algorithm="AES-128")
    writer.write(file := BytesIO())
    return file.getvalue()


def docx(body, footnotes=""):
    """A DOCX whose body and footnotes are this WordprocessingML."""
    namespaces = (
        'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
        'xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math"'
    )
    with ZipFile(file := BytesIO(), "w", ZIP_DEFLATED) as archive:
        xml = f"<w:document {namespaces}><w:body>{body}</w:body></w:document>"
        archive.writestr("word/document.xml", xml)
        archive.writestr(
            "word/footnotes.xml", f"<w:footnotes {namespaces}>{footnotes}</w:footnotes>"
        )
    return file.getvalue()


def xlsx(rows, *, calculated=True):
    """An XLSX whose one sheet has these rows of SpreadsheetML."""
    book = Workbook()
    book.calculation.fullCalcOnLoad = not calculated
    book.save(empty := BytesIO())
    with ZipFile(empty) as source, ZipFile(file := BytesIO(), "w", ZIP_DEFLATED) as archive:
        for part in source.namelist():
            xml = source.read(part).decode().replace("<sheetData/>", "<sheetData></sheetData>")
            archive.writestr(part, xml.replace("<sheetData>", f"<sheetData>{rows}"))
    return file.getvalue()
