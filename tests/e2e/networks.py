"""Mirrors and proxies on loopback that behave as bad networks do."""

import base64
import contextlib
import hashlib
import http.server
import io
import json
import ssl
import subprocess
import sys
import tarfile
import threading
import time
import urllib.parse
import zipfile

# What a user's machine may have set, and these tests must decide for themselves.
CERTIFICATE_VARIABLES = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "PIP_CERT")
PROXY_VARIABLES = ("http_proxy", "https_proxy", "all_proxy", "no_proxy")
SETTINGS_VARIABLES = ("PIP_INDEX_URL", "PIP_CONFIG_FILE", "UV_DEFAULT_INDEX", "CONDA_CHANNELS")


def plain_variables(system):
    names = (*CERTIFICATE_VARIABLES, *PROXY_VARIABLES, *SETTINGS_VARIABLES, "CONDARC")
    left_out = {name.lower() for name in names}
    return {name: text for name, text in system.variables().items() if name.lower() not in left_out}


def basic(credentials):
    return "Basic " + base64.b64encode(credentials.encode()).decode()


class Handler(http.server.BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def answer(self, status, body=b"", headers=(), sent=None):
        self.send_response(status)
        for name, value in (("Content-Length", len(body)), *headers):
            self.send_header(name, str(value))
        self.send_header("Connection", "close")
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body[:sent])

    def is_let_through(self):
        wanted = self.server.proxy_credentials
        if wanted is None or self.headers["Proxy-Authorization"] == basic(wanted):
            return True
        self.answer(407, headers=[("Proxy-Authenticate", 'Basic realm="proxy"')])
        return False

    def do_CONNECT(self):
        """As a company's proxy does, it answers itself, under a certificate of its own."""
        if self.is_let_through():
            self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            with self.server.tls.wrap_socket(self.connection, server_side=True) as inner:
                type(self)(inner, ("tunnel", 0), self.server)

    def do_GET(self):
        site = self.server
        if self.path.startswith("http://") and not self.is_let_through():
            return
        path, host = urllib.parse.urlsplit(self.path).path, self.headers["Host"]
        site.requests.append((host, path, self.headers["Range"]))
        site.closing.wait(site.delays.get(host.split(":")[0], 0))
        if site.credentials and self.headers["Authorization"] != basic(site.credentials):
            self.answer(401, headers=[("WWW-Authenticate", 'Basic realm="mirror"')])
        elif (body := site.find(host, path)) is None:
            self.answer(404)
        else:
            faults = site.faults.get(path)
            self.send_file(body, faults.pop(0) if faults else None)

    def do_HEAD(self):
        self.do_GET()

    def send_file(self, body, fault):
        if isinstance(fault, int):
            return self.answer(fault)
        if isinstance(fault, tuple):
            return self.answer(302, headers=[fault])
        if fault == "corrupt":
            body = body[:-1] + bytes([body[-1] ^ 1])
        status, headers = 200, [("Content-Type", "text/html"), ("Accept-Ranges", "bytes")]
        if self.headers["Range"] and fault != "ignore range":
            first, last = self.headers["Range"].removeprefix("bytes=").split("-")
            end = min(int(last or len(body)) + 1, len(body))
            start = int(first) if first else max(len(body) - int(last), 0)
            end = end if first else len(body)
            if start >= len(body):
                return self.answer(416, headers=[("Content-Range", f"bytes */{len(body)}")])
            headers.append(("Content-Range", f"bytes {start}-{end - 1}/{len(body)}"))
            status, body = 206, body[start:end]
        sent = len(body) // 2 if fault in ("cut", "stall") else None
        if sent is None and self.command == "GET":
            sent = self.server.allowance(len(body))
        self.answer(status, body, headers, sent)
        if fault == "stall":
            self.server.closing.wait()
        return None


class Site(http.server.ThreadingHTTPServer):
    """Serves `files`, directly or as a proxy for any host. It never passes a request on."""

    request_queue_size = 128

    def __init__(self, tls=None, secure=False):
        super().__init__(("127.0.0.1", 0), Handler)
        self.tls, self.is_secure = tls, secure
        self.url = f"{'https://localhost' if secure else 'http://127.0.0.1'}:{self.server_port}"
        self.files, self.requests = {}, []
        # For a path, what goes wrong with each request in turn. For a host, seconds.
        self.faults, self.delays = {}, {}
        self.credentials = self.proxy_credentials = None
        self.closing = threading.Event()
        # The link drops after so many bytes of a file, and is dead after so many of large files.
        self.drops_after = self.dies_after = None
        self.bytes_of_large = 0

    def allowance(self, size):
        if self.drops_after is None or size < 2**17:
            return size
        left = size if self.dies_after is None else self.dies_after - self.bytes_of_large
        sent = min(size, self.drops_after, left)
        self.bytes_of_large += sent
        return sent

    def find(self, host, path):
        return self.files.get(host + path, self.files.get(path))

    def finish_request(self, request, address):
        if not self.is_secure:
            return super().finish_request(request, address)
        with self.tls.wrap_socket(request, server_side=True) as inner:
            return super().finish_request(inner, address)

    def handle_error(self, request, address):
        if not isinstance(sys.exc_info()[1], OSError):
            super().handle_error(request, address)

    def ranges(self, path):
        return [asked for _, where, asked in self.requests if where == path]

    def publish(self, index="/pypi/simple", channel="/anaconda/cloud/conda-forge"):
        """As much of a mirror as shows that it is one."""
        if index:
            self.files[index + "/numpy/"] = b"<h1>Links for numpy</h1>"
        if channel:
            self.files[channel + "/noarch/repodata.json"] = b'{"packages": {}}'


@contextlib.contextmanager
def serving(site):
    with site:
        threading.Thread(target=site.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield site
        finally:
            site.closing.set()
            site.shutdown()


def make_authority(folder, hosts):
    """Gives the file of a new authority, and a server's context with its certificate for hosts."""
    folder.mkdir(exist_ok=True)

    def make(name, *more):
        key = ("-newkey", "rsa:2048", "-nodes", "-keyout", f"{name}.key")
        request = ("req", "-x509", "-days", "2", "-subj", f"/CN={name}", "-out", f"{name}.pem")
        subprocess.run(
            ["openssl", *request, *key, *more], cwd=folder, check=True, capture_output=True
        )

    make("authority", "-addext", "keyUsage=keyCertSign")
    names = ",".join(f"DNS:{host}" for host in hosts)
    extensions = ("-addext", "basicConstraints=CA:FALSE", "-addext", f"subjectAltName={names}")
    make("server", "-CA", "authority.pem", "-CAkey", "authority.key", *extensions)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "server.pem", folder / "server.key")
    return folder / "authority.pem", context


def zstd(content, *options):
    command = ["zstd", "--quiet", *options]
    return subprocess.run(command, input=content, capture_output=True, check=True).stdout


def conda_package(name, files):
    """A .tar.bz2 or a .conda, going by the name."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:bz2" if name.endswith("bz2") else "w") as archive:
        for path, content in files.items():
            member = tarfile.TarInfo(path)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    if name.endswith("bz2"):
        return packed.getvalue()
    outer = io.BytesIO()
    with zipfile.ZipFile(outer, "w") as archive:
        archive.writestr(f"pkg-{name.removesuffix('.conda')}.tar.zst", zstd(packed.getvalue()))
    return outer.getvalue()


def repodata(packages):
    records = {}
    for file, content in packages.items():
        name, version, build = file.rsplit("-", 2)
        records[file] = {
            "name": name,
            "version": version,
            "build_number": int(build.split(".")[0]),
            "sha256": hashlib.sha256(content).hexdigest(),
        }
    return json.dumps({"packages": records, "removed": ["micromamba-99.0-0.tar.bz2"]}).encode()


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
