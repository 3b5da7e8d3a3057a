"""Makes small documents, and reads them as `astral tag` does."""

import io
import zipfile
from email.message import EmailMessage
from pathlib import Path

import docx
import openpyxl
import pptx
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from astral_allennlp.errors import AstralError
from astral_allennlp.sources.texts import TextOptions
from astral_allennlp.tagging.unlabelled.reading import read_texts

#: In a PDF's list of lines, a picture that fills the page.
SCAN = object()


def read(name, data, **options):
    """Writes the file in the current folder. Gives each record, or its `error` in its place."""
    Path(name).write_bytes(data.encode() if isinstance(data, str) else data)
    return [
        {"error": str(record.content), **record.part}
        if isinstance(record.content, AstralError)
        else record.content
        for record in read_texts([Path(name)], TextOptions(**options))
    ]


def text_of(name, data, **options):
    [record] = read(name, data, **options)
    assert record.keys() >= {"path", "text"}, record
    return record["text"]


def error_of(name, data, **options):
    [record] = read(name, data, **options)
    return record["error"]


def saved(document):
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


def picture():
    file = io.BytesIO()
    Image.new("L", (20, 30), 200).save(file, "png")
    return io.BytesIO(file.getvalue())


def pdf(*pages, **options):
    """Each page is a list of lines, pictures, and functions that draw on the canvas."""
    canvas = Canvas(io.BytesIO(), pagesize=(600, 800), **options)
    for page in pages:
        for number, item in enumerate(page):
            if item is SCAN:
                canvas.drawImage(ImageReader(picture()), 0, 0, 600, 800)
            elif callable(item):
                item(canvas)
            else:
                canvas.drawString(80, 600 - 14 * number, item)
        canvas.showPage()
    return canvas.getpdfdata()


def raw_pdf(stream, filters="", font=""):
    """One page, for what no library would write."""
    head = (
        "%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n"
        "2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n"
        f"3 0 obj<</Type/Page/Parent 2 0 R/Contents 4 0 R/Resources<</Font<</F<<{font}>>>>>>>>"
        f"endobj\n4 0 obj<</Filter[{filters}]/Length {len(stream)}>>stream\n"
    )
    return head.encode() + stream + b"\nendstream endobj\ntrailer<</Root 1 0 R>>"


def word(*paragraphs):
    document = docx.Document()
    for each in paragraphs:
        document.add_paragraph(each)
    return saved(document)


def deck(*titles):
    slides = pptx.Presentation()
    for title in titles:
        slides.slides.add_slide(slides.slide_layouts[1]).shapes.title.text = title
    return saved(slides)


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return saved(book)


def mail(body, subject="Hello", **attachments):
    """An attachment's keyword is its file name, with `_` for the dot."""
    message = EmailMessage()
    message["From"], message["Subject"] = "Ana Silva <ana@example.org>", subject
    message.set_content(body)
    for name, data in attachments.items():
        message.add_attachment(data, "application", "octet-stream", filename=name.replace("_", "."))
    return message


def with_parts(data, changes):
    """An Office file in which each named part is what a function makes of its bytes."""
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old:
        parts = {name: old.read(name) for name in old.namelist()}
    parts |= {name: change(parts.get(name)) for name, change in changes.items()}
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as new:
        for name, part in parts.items():
            new.writestr(name, part)
    return file.getvalue()
