import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import tiktoken
import tokenizers
from support import run_tokenmill

from tokenmill.tokenizer import pretrained
from tokenmill.tokenizer.encoder import Encoder
from tokenmill.tokenizer.pretrained import TokenizerUnavailableError, fetch_tokenizer


@pytest.fixture
def hub(train, tmp_path, monkeypatch):
    """A mock Hub server with the one model `org/es`. Yields that tokenizer's path."""
    path, release_event = train(["hola hola"], end_of_text="<fin>"), threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            file = path.with_name(self.path.rpartition("/")[2])
            if "/silent/" in self.path:
                release_event.wait()
                return b""
            exists = self.path.startswith("/org/es/") and file.is_file()
            body = file.read_bytes() if exists else b""
            self.send_response(200 if exists else 404)
            self.send_header("Content-Length", str(len(body)))
            self.send_header("ETag", hashlib.sha1(body).hexdigest())
            self.send_header(
                *(("X-Repo-Commit", "0" * 40) if exists else ("X-Error-Code", "RepoNotFound"))
            )
            self.end_headers()
            return body

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("HF_HOME", str(tmp_path / "cache"))
        monkeypatch.setenv("HF_HUB_DISABLE_TELEMETRY", "1")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        for name in ("HF_HUB_OFFLINE", "HF_HUB_CACHE", "HF_TOKEN"):
            monkeypatch.delenv(name, raising=False)
        yield path
        release_event.set()
        server.shutdown()


def test_hub_tokenizer_is_downloaded_then_cached(hub, tmp_path):
    expected = Encoder(hub).encode("hola").tolist()
    for _ in range(2):
        completed = run_tokenmill("tokenize", "-t", "org/es", "hola", "--json")
        assert json.loads(completed.stdout)["ids"] == expected
        hub.unlink(missing_ok=True)
    assert Encoder(next(tmp_path.rglob("snapshots/*"))).roles == {"eos_token": "<fin>"}


@pytest.mark.parametrize("location", ["config", "file"])
def test_hub_tokenizer_keeps_its_chat_template(hub, location, tmp_path):
    template, config_path = "{{ messages[0].content }}¶", hub.with_name("tokenizer_config.json")
    config = json.loads(config_path.read_bytes()) | {"model_max_length": 9, "vocab_size": 1}
    if location == "config":
        config["chat_template"] = template
    else:
        hub.with_name("chat_template.jinja").write_text(template)
    config_path.write_text(json.dumps(config))
    run_tokenmill("import-tokenizer", "org/es", "-o", tmp_path / "out/tokenizer.json")
    imported = Encoder(tmp_path / "out").config
    assert (imported["chat_template"], imported["model_max_length"]) == (template, 9)
    assert "vocab_size" not in imported


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("org/missing", "neither tiktoken nor the Hugging Face Hub has a tokenizer of this name"),
        ("org/silent", "it is not in the cache, and could not be downloaded"),
    ],
)
@pytest.mark.slow
def test_missing_or_unresponsive_hub_model_is_unavailable(hub, name, reason):
    completed = run_tokenmill("tokenize", "-t", name, "hola")
    assert (completed.returncode, completed.stderr.splitlines()[-1]) == (
        1,
        f"error: {name}: {reason}",
    )


def test_tiktoken_without_a_network_is_unavailable(tmp_path, monkeypatch):
    def raise_connection_error(*_, **__):
        raise ConnectionError

    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr("requests.Session.request", raise_connection_error)
    with pytest.raises(TokenizerUnavailableError, match="o200k_base: it is not in the cache"):
        fetch_tokenizer("o200k_base", tmp_path / "tokenizer.json")


def test_slow_download_continues_if_ping_succeeds(monkeypatch):
    monkeypatch.setattr(pretrained, "PING_AFTER_SECONDS", 0.01)
    assert (
        pretrained._download_with_timeout(lambda: threading.Event().wait(1.2) or "done", lambda: 0)
        == "done"
    )


def test_import_keeps_ids_and_roles_for_both_file_formats(any_model, prose, tmp_path):
    tokenizers.Tokenizer.from_file(str(any_model)).save(str(tmp_path / "saved.json"))
    original = Encoder(any_model)
    for path in (any_model, tmp_path / "saved.json"):
        fetch_tokenizer(path, tmp_path / "out/tokenizer.json")
        imported = Encoder(tmp_path / "out")
        assert imported.roles == original.roles
        assert imported.decode(imported.encode(prose[0])) == original.decode(
            original.encode(prose[0])
        )
        assert imported.encode(prose[0]).tolist() == original.encode(prose[0]).tolist()


@pytest.mark.parametrize("name", ["o200k_base", "cl100k_base"])
def test_tiktoken_encodings_keep_their_ids(
    name, real_data, edge_cases, oracle, tmp_path, monkeypatch
):
    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", str(real_data / "tiktoken"))
    monkeypatch.setattr(pretrained, "PING_AFTER_SECONDS", 60)
    fetch_tokenizer(name, tmp_path / "tokenizer.json")
    texts = [
        *(path.read_text() for path in (real_data / "text/udhr").glob("*.txt")),
        *edge_cases[:2000],
    ]
    encoding, encoder = tiktoken.get_encoding(name), Encoder(tmp_path)
    expected = [encoding.encode(text) for text in texts]
    assert [ids.tolist() for ids in encoder.encode_batch(texts)] == expected
    assert oracle("encode_texts", path=encoder.path, texts=texts)["ids"] == expected
    assert (encoder.size, encoder.end_of_text) == (encoding.n_vocab, encoding.eot_token)
    tiktoken_encoder, text = pretrained.load_encoder(name), f"{texts[0]}<|endoftext|>"
    for allowed in ((), "all"):
        ids = tiktoken_encoder.encode(text, allowed).tolist()
        assert ids == encoder.encode(text, allowed).tolist()
        assert b"".join(map(tiktoken_encoder.get_token_bytes, ids)) == text.encode()
