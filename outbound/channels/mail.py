"""Sending a message by e-mail."""

import re
import smtplib
import ssl
from contextlib import closing, suppress
from dataclasses import dataclass, field
from email.header import Header
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import formatdate, parseaddr
from typing import Literal
from urllib.parse import quote

from outbound.channels.message import Attachment, DeliveryFailed, Message, OutOfReach, PutOff
from phrases import say

Security = Literal["ssl", "starttls", "none"]

_PORTS = {"ssl": 465, "starttls": 587, "none": 25}
_TIMEOUT = 30.0
_CLOSING = 421
_MAX_TEXT_BYTES = 100_000
# Not every server takes eight bits. Refolding would decode the headers that are encoded here.
_POLICY = SMTP.clone(cte_type="7bit", refold_source="none")
_PLAIN = re.compile(r"[A-Za-z0-9 ]{0,60}")


@dataclass(frozen=True)
class MailServer:
    host: str
    sender: str
    security: Security = "ssl"
    port: int | None = None
    user: str | None = None
    password: str | None = field(default=None, repr=False)

    @property
    def mailbox(self) -> tuple[str, str]:
        """The sender's name and address."""
        return parseaddr(" ".join(self.sender.split()))

    def send(self, mail: EmailMessage, recipients: tuple[str, ...]) -> dict[str, int]:
        """The recipients who did not get it, each with the server's code."""
        with closing(self._connected()) as smtp:
            if self.security == "starttls":
                smtp.starttls(context=ssl.create_default_context())
            if self.password:
                smtp.login(self.user or self.mailbox[1], self.password)
            try:
                refused = smtp.send_message(mail, self.mailbox[1], recipients)
            except smtplib.SMTPRecipientsRefused as error:
                # A server that closes the line midway has said nothing of the others.
                refused = dict.fromkeys(recipients, (_CLOSING, b"")) | error.recipients
            with suppress(OSError):  # It is sent, and must not be sent again.
                smtp.quit()
        return {recipient: code for recipient, (code, _) in refused.items()}

    def _connected(self) -> smtplib.SMTP:
        port = self.port or _PORTS[self.security]
        if self.security != "ssl":
            return smtplib.SMTP(self.host, port, timeout=_TIMEOUT)
        context = ssl.create_default_context()
        return smtplib.SMTP_SSL(self.host, port, timeout=_TIMEOUT, context=context)


@dataclass(frozen=True)
class Mail:
    server: MailServer | None
    recipients: tuple[str, ...]

    rate = None
    carries_ids = True

    @property
    def address(self) -> str:
        return " ".join(sorted(self.recipients))

    @property
    def label(self) -> str:
        return f"email {', '.join(self.recipients)}"

    def send(self, message: Message) -> str | None:
        if self.server is None:
            raise DeliveryFailed(say("channel_error.no_mail_server"))
        waiting = tuple(each for each in self.recipients if each not in message.reached)
        try:
            codes = self.server.send(self._composed(message, self.server), waiting)
        except smtplib.SMTPAuthenticationError:
            raise OutOfReach(say("channel_error.mail_login")) from None
        except smtplib.SMTPResponseException as error:
            raise DeliveryFailed(
                say("channel_error.mail_refused", status=error.smtp_code)
            ) from None
        except (OSError, UnicodeError) as error:
            raise OutOfReach(
                say("channel_error.mail_out_of_reach", cause=type(error).__name__)
            ) from None
        reached = tuple(each for each in self.recipients if each not in codes)
        named = ", ".join(f"{each} ({code})" for each, code in codes.items())
        if any(code < 500 for code in codes.values()):
            raise PutOff(say("channel_error.put_off", recipients=named), reached)
        if not reached:
            raise DeliveryFailed(say("channel_error.all_refused"))
        return say("channel_error.some_refused", recipients=named) if codes else None

    def _composed(self, message: Message, server: MailServer) -> EmailMessage:
        """An assigned header is parsed, and text that looks encoded comes out as what it spells.

        That may be a line break and another header, so whatever a user wrote is set raw.
        """
        mail, (name, address) = EmailMessage(_POLICY), server.mailbox
        mail.set_raw("From", f"{_encoded(name, 'From')} <{address}>".strip())
        mail.set_raw("To", ",\n ".join(self.recipients))  # Checked when the channel was added.
        mail.set_raw("Subject", _encoded(message.heading, "Subject"))
        mail["Date"] = formatdate(localtime=True)
        mail["Message-ID"] = f"<{message.id}@{address.rpartition('@')[2]}>"
        mail["Auto-Submitted"] = "auto-generated"
        mail.set_content(message.text(_MAX_TEXT_BYTES)[0])
        if message.attachments:
            mail.make_mixed()
        for each in message.attachments:
            mail.attach(_part(each))
        return mail


def _encoded(line: str, header: str) -> str:
    return line if _PLAIN.fullmatch(line) else Header(line, "utf-8", 76, header).encode()


def _part(attachment: Attachment) -> EmailMessage:
    part, name = EmailMessage(_POLICY), quote(" ".join(attachment.name.split()), safe="")
    part.set_content(attachment.content, *attachment.media_type.split("/"))
    part.set_raw("Content-Disposition", f"attachment;\n filename*=utf-8''{name}")
    return part
