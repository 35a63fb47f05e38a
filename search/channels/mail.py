"""Sending a message by e-mail."""

import smtplib
import ssl
from contextlib import closing, suppress
from dataclasses import dataclass, field
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import formatdate, make_msgid, parseaddr
from typing import Literal

from search.channels.message import DeliveryFailed, Message, OutOfReach

Security = Literal["ssl", "starttls", "none"]

_PORTS = {"ssl": 465, "starttls": 587, "none": 25}
_TIMEOUT = 30.0
_MAX_TEXT_BYTES = 100_000
# Not every server takes eight bits.
_POLICY = SMTP.clone(cte_type="7bit")


@dataclass(frozen=True)
class MailServer:
    host: str
    sender: str
    security: Security = "ssl"
    port: int | None = None
    user: str | None = None
    password: str | None = field(default=None, repr=False)

    def send(self, mail: EmailMessage) -> list[str]:
        """The recipients that it refused. If that is all of them, it raises."""
        with closing(self._connected()) as smtp:
            if self.security == "starttls":
                smtp.starttls(context=ssl.create_default_context())
            if self.password:
                smtp.login(self.user or parseaddr(self.sender)[1], self.password)
            refused = smtp.send_message(mail)
            with suppress(OSError):  # It is sent, and must not be sent again.
                smtp.quit()
        return list(refused)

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

    @property
    def label(self) -> str:
        return f"email {', '.join(self.recipients)}"

    def send(self, message: Message) -> str | None:
        if self.server is None:
            raise DeliveryFailed(
                "No mail server is set. The administrator sets TINGCHAO_SMTP_HOST."
            )
        try:
            refused = self.server.send(self._composed(message, self.server.sender))
        except smtplib.SMTPRecipientsRefused:
            raise DeliveryFailed("The mail server refused every recipient.") from None
        except smtplib.SMTPAuthenticationError:
            raise OutOfReach("The mail server refused the user or the password.") from None
        except smtplib.SMTPResponseException as error:
            raise DeliveryFailed(f"The mail server refused it ({error.smtp_code}).") from None
        except (OSError, UnicodeError) as error:
            raise OutOfReach(f"The mail server is out of reach ({type(error).__name__}).") from None
        return f"The mail server refused {', '.join(refused)}." if refused else None

    def _composed(self, message: Message, sender: str) -> EmailMessage:
        mail = EmailMessage(_POLICY)
        mail["From"], mail["To"] = sender, ", ".join(self.recipients)
        mail["Subject"], mail["Date"] = message.heading, formatdate(localtime=True)
        mail["Message-ID"] = make_msgid(domain=parseaddr(sender)[1].rpartition("@")[2])
        mail["Auto-Submitted"] = "auto-generated"
        mail.set_content(message.text(_MAX_TEXT_BYTES))
        for each in message.attachments:
            mail.add_attachment(each.content, *each.media_type.split("/"), filename=each.name)
        return mail
