"""TLS files, checked before use and read again as they are renewed."""

import logging
import ssl
import time

import grpc

from tactful.connection import Tls
from tactful.errors import SetupError

_CHECK_SECONDS = 1
logger = logging.getLogger(__name__)


class Certificates:
    def __init__(self, tls: Tls) -> None:
        self.tls = tls
        self._pems = self._rejected = tls.read()
        self.context()
        self._checked = time.monotonic()

    def context(self) -> ssl.SSLContext:
        """For an HTTP server. Building it also proves the files sound, which gRPC does not."""
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        try:
            if self.tls.cert:
                context.load_cert_chain(self.tls.cert, self.tls.key, password="")  # never a prompt
        except OSError:
            raise SetupError(
                f"{self.tls.cert} and {self.tls.key} are not a PEM certificate and its unencrypted key"
            ) from None
        try:
            if self.tls.ca:
                context.load_verify_locations(self.tls.ca)
                context.verify_mode = ssl.CERT_REQUIRED
        except OSError:
            raise SetupError(f"{self.tls.ca} holds no PEM certificate") from None
        return context

    def were_renewed(self) -> bool:
        """True once for each change. Files that are half replaced, or bad, leave the old ones in use."""
        if time.monotonic() - self._checked < _CHECK_SECONDS:
            return False
        self._checked = time.monotonic()
        try:
            if (pems := self.tls.read()) in (self._pems, self._rejected):
                return False
            self._rejected = pems
            self.context()
        except SetupError as error:
            logger.warning("Keeping the old certificate: %s", error)
            return False
        self._pems = pems
        return True

    def grpc_server_credentials(self) -> grpc.ServerCredentials:
        def current() -> grpc.ServerCertificateConfiguration:
            ca, key, cert = self._pems
            return grpc.ssl_server_certificate_configuration([(key or b"", cert or b"")], ca)

        return grpc.dynamic_ssl_server_credentials(
            current(),
            lambda: current() if self.were_renewed() else None,  # type: ignore[arg-type, return-value]
            require_client_authentication=bool(self.tls.ca),
        )
