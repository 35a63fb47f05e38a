"""A mail server on loopback."""

import email
import email.policy
import socket
from contextlib import contextmanager

from aiosmtpd.controller import Controller

from outbound.channels.mail import MailServer


@contextmanager
def open_mailbox():
    class Mailbox(list):
        async def handle_RCPT(self, server, session, envelope, address, options):
            if address.startswith("gone@"):
                return "550 No such mailbox"
            if address in self.refusals:
                return self.refusals[address]
            envelope.rcpt_tos.append(address)
            return "250 OK"

        async def handle_DATA(self, server, session, envelope):
            self.envelopes.append(envelope.rcpt_tos)
            self.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
            return "250 OK"

    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    mailbox = Mailbox()
    mailbox.refusals, mailbox.envelopes = {}, []
    mailbox.server = MailServer("127.0.0.1", "听潮 <desk@yunxi.test>", "none", port)
    controller = Controller(mailbox, hostname="127.0.0.1", port=port)
    controller.start()
    yield mailbox
    controller.stop()
