"""Text messages through Twilio."""

import re
from collections.abc import Callable
from typing import Annotated

from pydantic import Field

from ...core.tools import tool
from ...support.errors import ToolError
from .options import Text
from .service import Service, required

TWILIO = Service(
    "Twilio",
    "https://api.twilio.com",
    ("TWILIO_ACCOUNT_SID", "TWILIO_AUTH_TOKEN"),
    headers={"Authorization": "Basic {basic}"},
)


def make_send_sms(
    account_sid: str | None = None,
    auth_token: str | None = None,
    from_number: str | None = None,
    base_url: str | None = None,
    timeout: float | None = None,
) -> Callable[..., dict[str, str]]:
    @tool(effects="write", approval=True, timeout=timeout)
    def send_sms(to: Text, message: Annotated[str, Field(min_length=1, max_length=1600)]) -> dict[str, str]:
        """Send a text message to a phone.

        Args:
            to: The number with its country code, starting with +.
        """
        number = re.sub(r"[\s().-]", "", to)
        if not re.fullmatch(r"(whatsapp:)?\+[1-9][0-9]{5,14}", number):
            raise ToolError("Give the number with + and its country code. Ask the user if you do not know it.")
        with TWILIO.session(base_url, timeout, account_sid, auth_token, write=True) as api:
            form = {"To": number, "From": required(from_number, "TWILIO_FROM_NUMBER", "Twilio"), "Body": message}
            sent = api.json(
                api.send(api.request("POST", f"/2010-04-01/Accounts/{api.keys[0]}/Messages.json", data=form))
            )
            if sent["status"] in ("failed", "undelivered"):
                raise ToolError(f"Twilio could not deliver the message (code {sent.get('error_code')}). Tell the user.")
            return {"status": sent["status"], "id": sent["sid"]}

    return send_sms
