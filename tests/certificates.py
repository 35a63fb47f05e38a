"""Certificates for loopback servers, made by the `openssl` command."""

import ssl
import subprocess

# Like the CA that Elasticsearch generates, this one does not state its key usage.
_CONFIGURATION = """
[req]
distinguished_name = subject
[subject]
[authority]
basicConstraints = critical, CA:TRUE
subjectKeyIdentifier = hash
[server]
subjectAltName = {names}
authorityKeyIdentifier = keyid
"""


def new_authority(folder, names="IP:127.0.0.1"):
    """The file of a new CA, and a server's context with its certificate for these names."""
    folder.mkdir(exist_ok=True)
    (folder / "conf").write_text(_CONFIGURATION.format(names=names))
    new_key = "req -config conf -nodes -newkey ec -pkeyopt ec_paramgen_curve:prime256v1"
    for command in (
        f"{new_key} -x509 -extensions authority -subj /CN=authority -keyout ca.key -out ca.crt",
        f"{new_key} -subj /CN=node -keyout node.key -out node.csr",
        "x509 -req -in node.csr -CA ca.crt -CAkey ca.key -set_serial 2 "
        "-extfile conf -extensions server -out node.crt",
    ):
        subprocess.run(["openssl", *command.split()], cwd=folder, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "node.crt", folder / "node.key")
    return folder / "ca.crt", context
