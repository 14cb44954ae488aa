"""The guards of a download. Names are resolved, and requests answered, by the tests themselves."""

import shutil
import ssl
import subprocess

import httpx
import pytest

from citeproof_shared.errors import UserError
from stand_ins import listening
from zotero_fulltext.live.download import Web, is_public

PUBLIC, PDF = "93.184.216.34", b"%PDF-1.7 tea"


def fetch(tmp_path, answer, url="https://papers.example/0", addresses=lambda host: [PUBLIC], megabytes=1):
    """The last address or the refusal, and the requests that were sent."""
    sent = []
    transport = httpx.MockTransport(lambda request: sent.append(request) or answer(request))
    try:
        return Web(lambda host, _: addresses(host), transport).save_pdf(url, tmp_path / "a.pdf", megabytes), sent
    except UserError as error:
        return error.code, sent


def redirect(location, **headers):
    return httpx.Response(302, headers={"Location": location, **headers})


NOT_PUBLIC = """
    127.0.0.1 10.0.0.1 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 0.0.0.0 224.0.0.1 192.0.0.8 255.255.255.255
    ::1 :: fe80::1%1 fc00::1 fec0::1 ff02::1 ::ffff:127.0.0.1 ::10.0.0.1 64:ff9b::10.0.0.1 2002:a00:1:: 2001::1
"""


@pytest.mark.parametrize("address", NOT_PUBLIC.split())
def test_what_is_not_public(address):
    assert not is_public(address)


def test_each_hop_goes_to_the_address_that_was_checked(tmp_path):
    answers = iter([[PUBLIC], ["2606:2800:220:1::1"], ["127.0.0.1"]])

    def answer(request):
        is_known = request.headers.get("Cookie") == "seen=1"
        return httpx.Response(200, content=PDF) if is_known else redirect("/a b.pdf?x=1", **{"Set-Cookie": "seen=1"})

    final, sent = fetch(tmp_path, answer, addresses=lambda host: next(answers))
    assert (final, (tmp_path / "a.pdf").read_bytes()) == ("https://papers.example/a%20b.pdf?x=1", PDF)
    assert [request.url.host for request in sent] == [PUBLIC, "2606:2800:220:1::1"]
    assert {(request.headers["Host"], request.extensions["sni_hostname"]) for request in sent} == {
        ("papers.example",) * 2
    }


@pytest.mark.parametrize(
    "location",
    [
        "http://papers.example/",
        "https://me:pw@papers.example/",
        "https://10.0.0.1/",
        "https://[::1]/",
        "https://inside.example/",
        "file:///a",
    ],
)
def test_a_redirect_cannot_lead_inside(tmp_path, location):
    known = {"papers.example": [PUBLIC], "inside.example": [PUBLIC, "192.168.1.1"]}
    code, sent = fetch(tmp_path, lambda _: redirect(location), addresses=known.get)
    assert (code.partition("_")[0], len(sent)) == ("download", 1)


@pytest.mark.parametrize(("hops", "outcome"), [(5, "https://papers.example/5"), (6, "download_refused")])
def test_five_redirects_at_most(tmp_path, hops, outcome):
    def answer(request):
        number = int(request.url.path[1:])
        return httpx.Response(200, content=PDF) if number == hops else redirect(f"/{number + 1}")

    assert fetch(tmp_path, answer)[0] == outcome


@pytest.mark.parametrize(
    ("response", "code"),
    [
        (httpx.Response(200, content=b"<html>%PDF-"), "download_refused"),
        (httpx.Response(200, content=b"%PD"), "download_refused"),
        (httpx.Response(200, content=PDF + bytes(10**6)), "download_refused"),
        (httpx.Response(200, content=iter(lambda: PDF * 1000, None)), "download_refused"),
        (httpx.Response(206, content=PDF), "download_failed"),
        (httpx.Response(200, content=(bytes([byte]) for byte in PDF)), "https://papers.example/0"),
    ],
)
def test_only_a_whole_pdf_within_the_cap_is_taken(tmp_path, response, code):
    assert fetch(tmp_path, lambda _: response)[0] == code
    assert (tmp_path / "a.pdf").stat().st_size <= 10**6


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl is not installed")
def test_the_certificate_must_be_for_the_name_and_the_body_whole(tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    making = (
        "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=papers.example -addext subjectAltName=DNS:papers.example"
    )
    subprocess.run([*making.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    (tls := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)).load_cert_chain(certificate, key)

    class ToTheTestsServer(httpx.HTTPTransport):
        def handle_request(self, request):
            request.url = request.url.copy_with(host="127.0.0.1", port=port)
            return super().handle_request(request)

    web = Web(lambda *_: [PUBLIC], ToTheTestsServer(verify=ssl.create_default_context(cafile=certificate)))
    with listening(lambda request: (200, PDF, {"Content-Length": 99} if request.path == "/cut" else {}), tls) as port:
        assert web.save_pdf("https://papers.example/a", tmp_path / "a.pdf", 1) == "https://papers.example/a"
        for url in ("https://other.example/a", "https://papers.example/cut"):
            with pytest.raises(UserError, match="download_failed"):
                web.save_pdf(url, tmp_path / "a.pdf", 1)
