import pytest

from tests.sources.documents.samples import SCAN, error_of, mail, pdf, read, text_of, word, workbook

FROM = "From: Ana Silva <ana@example.org>"


def test_the_text_begins_with_the_headers_decoded():
    message = (
        "Subject: =?utf-8?q?Zo=C3=AB?=\n visits\nCc: Cy <not an address\nX-Mailer: Pigeon\n"
        f'To: "Li, Bo" <bo@example.org>\nTo: Åsa <a@example.org>\n{FROM}\n'
        "Content-Type: text/plain; charset=iso-8859-1\n"
        "Content-Transfer-Encoding: quoted-printable\n\nJos=E9 O=92Neil le=\nft.\n"
    )
    assert text_of("a.eml", message.replace("\n", "\r\n")) == (
        f'{FROM}\nTo: "Li, Bo" <bo@example.org>, Åsa <a@example.org>\nCc: Cy <not an address\n'
        "Subject: Zoë visits\n\nJosé O’Neil left."
    )


def test_one_of_the_alternative_bodies_is_read():
    for html, expected in [("<p>Bo <b>Li</b><script>x()</script>", "Bo Li"), ("<br>", "Omar")]:
        message = mail("Omar")
        message.add_alternative(html, subtype="html")
        assert text_of("a.eml", bytes(message)) == f"{FROM}\nSubject: Hello\n\n{expected}"


def test_each_attachment_is_a_record_and_fails_alone(caplog):
    files = {"a_pdf": pdf([SCAN]), "b_docx": word("Bo"), "c_txt": b"Cy", "d_zip": b"PK"}
    message = mail("See these.", **files, e_xlsx=workbook(Sheet1=[["text"], ["Di"]]))
    message.add_attachment(pdf(["Gus"]), "application", "pdf", filename="To J. Paz")
    message.add_attachment(mail("Ed", "Earlier", f_PDF=pdf(["Flo"])))
    body, scan, *others = read("a.eml", bytes(message))
    assert body["text"].endswith("\n\nSee these.") and "attachment" not in body
    assert scan["attachment"] == "a.pdf" and "scan" in scan["error"]
    assert {each["attachment"]: each["text"] for each in others} == {
        "b.docx": "Bo",
        "c.txt": "Cy",
        "e.xlsx": "text\n\nDi",
        "To J. Paz": "Gus",
        "message.eml": f"{FROM}\nSubject: Earlier\n\nEd",
        "message.eml/f.PDF": "Flo",
    }
    assert "'.zip' cannot be read" in caplog.text


def test_each_message_of_a_mailbox_is_a_record():
    envelope = b"From ana@example.org Fri Mar  1 09:00:00 2024\n"
    first = b"Subject: One\n\n>From Lima.\n\nFrom Oslo, too.\n"
    messages = [first, b"\x01\x02\n", bytes(mail("Bo", "Three", a_txt=b"Cy"))]
    one, two, three, attached = read("a.mbox", b"\n".join(envelope + each for each in messages))
    assert one["text"] == "Subject: One\n\nFrom Lima.\n\nFrom Oslo, too."
    assert two["message"] == 2 and "damaged" in two["error"]
    names = {"path": "a.mbox", "message": 3, "subject": "Three"}
    assert three == {**names, "text": f"{FROM}\nSubject: Three\n\nBo"}
    assert attached == {**names, "attachment": "a.txt", "text": "Cy"}


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_message_may_begin_with_no_date(line_end):
    mailbox = "From ana\nSubject: One\n\nHi\n\nFrom bo\nSubject: Two\n\nYes\n"
    records = read("a.mbox", mailbox.replace("\n", line_end))
    assert [each["text"] for each in records] == ["Subject: One\n\nHi", "Subject: Two\n\nYes"]


def test_a_body_that_cannot_be_read_is_an_error_beside_the_headers():
    for rest, cause in [
        (b"\nZo\xeb left", "not UTF-8"),
        (b"Content-Type: application/pkcs7-mime\n\nMIAG", "encrypted"),
        (b"Content-Type: multipart/mixed; boundary=b\n\n--b\n\n", "cut short"),
    ]:
        error, headers = read("a.eml", FROM.encode() + b"\n" + rest)
        assert cause in error["error"] and headers["text"] == FROM


def test_forwarding_has_a_limit():
    message = b"Content-Type: message/rfc822\n\n" * 22 + b"Subject: Deep\n\nAna"
    assert "nested at most 20" in error_of("a.eml", message)
